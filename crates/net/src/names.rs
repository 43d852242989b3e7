//! Name resolution in a static binary.

/// Makes a statically linked glibc use only `/etc/hosts`, DNS and `/etc/passwd`, as Go's own resolver does.
///
/// Otherwise it would load the modules that `nsswitch.conf` names, which crash unless they are of its very version.
/// Call it before any thread starts.
pub fn use_built_in_resolver() {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    #[expect(unsafe_code, reason = "glibc has a C interface")]
    {
        use std::ffi::{c_char, c_int};

        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            // SAFETY: both are constants that end in a zero byte, and no lookup is under way.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}
