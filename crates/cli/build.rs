//! Links the command at a fixed address on Linux, since relocating its tables would take a fifth of
//! its start. The heap, the stack and shared libraries are still placed at random.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
