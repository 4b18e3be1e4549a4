fn main() {
    // The UI is embedded, and Cargo would not notice a file that is new.
    println!("cargo::rerun-if-changed=../../../ui/dist");
}
