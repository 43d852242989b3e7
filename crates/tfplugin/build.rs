//! Generates the gRPC servers from `proto/`.

fn main() -> std::io::Result<()> {
    tonic_build::configure()
        .build_client(false)
        // Both packages are included in one module.
        .extern_path(".plugin.Empty", "()")
        .protoc_arg("--experimental_allow_proto3_optional")
        .compile_protos(&["proto/plugin.proto", "proto/tfplugin6.proto"], &["proto"])
}
