//! The passwords that well-known programs take behind a short flag: `mysql -p…`, `redis-cli -a …`.

use super::names::is_stand_in;
use super::tokens::is_among;

/// Programs, and the flag that their password is joined to.
const JOINED: [(&str, &str); 4] = [
    ("mysql mysqladmin mysqldump mariadb mariadb-admin mariadb-dump sshpass", "-p"),
    ("curl", "-u"),
    ("openssl", "pass:"),
    // A line of Redis' access list.
    ("user setuser", ">"),
];

/// Programs, and the flag that their password follows.
const SEPARATE: [(&str, &str); 5] = [
    ("sshpass login mongo mongosh mongodump mongorestore cqlsh", "-p"),
    ("redis-cli valkey-cli keydb-cli", "-a"),
    ("sqlcmd mosquitto_pub mosquitto_sub", "-P"),
    ("ldapsearch ldapadd ldapmodify ldapwhoami", "-w"),
    // A line of HAProxy's configuration.
    ("stats", "auth"),
];

/// Reads a command word by word.
#[derive(Default)]
pub(super) struct Command {
    joined: Option<&'static str>,
    separate: Option<&'static str>,
    follows_flag: bool,
}

impl Command {
    /// Where the password starts in the next word, if it holds one.
    pub(super) fn read(&mut self, word: &str) -> Option<usize> {
        let follows_flag = std::mem::replace(&mut self.follows_flag, self.separate == Some(word));
        let joined = self.joined.filter(|flag| word.starts_with(flag)).map(str::len);
        if let Some(start) = if follows_flag { Some(0) } else { joined } {
            let password = word[start..].trim_matches(['"', '\'']);
            return (!is_stand_in(password) && !password.starts_with("{{")).then_some(start);
        }
        let program = word.rsplit(['/', '(', '"', '\'']).next().unwrap_or_default().to_ascii_lowercase();
        let flag_in = |table: &[(&str, &'static str)]| {
            table.iter().find(|(programs, _)| is_among(&program, programs)).map(|(_, flag)| *flag)
        };
        if is_among(word, "&& || | ;") {
            *self = Self::default();
        }
        self.joined = self.joined.or_else(|| flag_in(&JOINED));
        self.separate = self.separate.or_else(|| flag_in(&SEPARATE));
        None
    }
}
