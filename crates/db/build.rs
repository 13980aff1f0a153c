fn main() {
    // `sqlx_macros::migrate!` does not detect a new migration file.
    println!("cargo::rerun-if-changed=../../migrations");
}
