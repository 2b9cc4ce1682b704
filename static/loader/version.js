/** The crate's version, which a native test compares with `Cargo.toml`. The page reports a loader of another version. */
export const VERSION = "0.1.0";
