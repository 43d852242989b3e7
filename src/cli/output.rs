//! Standard output.

use std::fmt;
use std::io::{self, Write};

/// Unlike `print!`, this carries on when the reader, such as `head`, has seen enough.
pub(super) fn print(text: impl fmt::Display) -> io::Result<()> {
    match write!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub(super) fn print_line(text: impl fmt::Display) -> io::Result<()> {
    print(format_args!("{text}\n"))
}
