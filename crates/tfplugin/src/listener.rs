//! Where Terraform connects: a socket in a private folder on Unix, a loopback port elsewhere.

use std::io;

#[cfg(unix)]
pub(crate) use unix::Listener;

#[cfg(unix)]
mod unix {
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;
    use std::path::PathBuf;

    use tokio::net::{UnixListener, UnixStream};

    use super::io;

    /// A socket's path may have 104 bytes on macOS; ours adds about 25 to the folder's.
    const LONGEST_FOLDER: usize = 75;

    pub(crate) struct Listener {
        socket: UnixListener,
        folder: tempfile::TempDir,
    }

    impl Listener {
        /// Whether other users are kept out even without TLS.
        pub(crate) const IS_PRIVATE: bool = true;

        pub(crate) async fn bind() -> io::Result<Self> {
            let wanted = std::env::var_os("PLUGIN_UNIX_SOCKET_DIR").map_or_else(std::env::temp_dir, PathBuf::from);
            let parent = if wanted.as_os_str().len() > LONGEST_FOLDER { "/tmp".into() } else { wanted };
            let folder = tempfile::Builder::new()
                .prefix("helm-")
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(parent)?;
            Ok(Self { socket: UnixListener::bind(folder.path().join("plugin"))?, folder })
        }

        /// The network and address fields of the handshake line.
        pub(crate) fn address(&self) -> io::Result<String> {
            Ok(format!("unix|{}", self.folder.path().join("plugin").display()))
        }

        pub(crate) async fn accept(&self) -> io::Result<UnixStream> {
            Ok(self.socket.accept().await?.0)
        }
    }
}

#[cfg(not(unix))]
pub(crate) struct Listener(tokio::net::TcpListener);

#[cfg(not(unix))]
impl Listener {
    pub(crate) const IS_PRIVATE: bool = false;

    pub(crate) async fn bind() -> io::Result<Self> {
        tokio::net::TcpListener::bind((std::net::Ipv4Addr::LOCALHOST, 0)).await.map(Self)
    }

    pub(crate) fn address(&self) -> io::Result<String> {
        Ok(format!("tcp|{}", self.0.local_addr()?))
    }

    pub(crate) async fn accept(&self) -> io::Result<tokio::net::TcpStream> {
        let (stream, _) = self.0.accept().await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}
