//! Joins the widget's stylesheets and minifies them into `$OUT_DIR/widget.css`, and decides whether the build is split.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use lightningcss::stylesheet::{ParserOptions, PrinterOptions, StyleSheet};

/// The files in `static/styles/`, in cascade order.
const STYLESHEETS: &[&str] = &[
    "theme",
    "controls",
    "chat",
    "markdown",
    "tools",
    "tool-app",
    "results",
    "content",
    "forms",
    "agent-controls",
    "conversations",
];

/// The optimised iframe page's stack: twice what the deepest Markdown needs, and half the linker's default.
const STACK_SIZE: usize = 512 << 10;

fn main() -> Result<(), Box<dyn Error>> {
    if env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32" && env::var("OPT_LEVEL")? != "0" {
        println!("cargo::rustc-link-arg-bins=-zstack-size={STACK_SIZE}");
    }
    let output_directory = PathBuf::from(env::var("OUT_DIR")?);
    configure_splitting(&output_directory);
    let mut minified = String::new();
    for name in STYLESHEETS {
        let path = format!("static/styles/{name}.css");
        println!("cargo::rerun-if-changed={path}");
        let source = fs::read_to_string(&path)?;
        let options = ParserOptions { filename: path, ..ParserOptions::default() };
        let stylesheet = StyleSheet::parse(&source, options).map_err(|error| error.to_string())?;
        minified += &stylesheet.to_css(PrinterOptions { minify: true, ..PrinterOptions::default() })?.code;
    }
    Ok(fs::write(output_directory.join("widget.css"), minified)?)
}

/// With the feature `split`, sets `cfg(split)` for the one build that scripts/split.sh reads. It needs the relocations.
fn configure_splitting(output_directory: &Path) {
    println!("cargo::rustc-check-cfg=cfg(split)");
    let is_wasm_release = output_directory.ancestors().any(|path| path.ends_with("wasm32-unknown-unknown/release"));
    if cfg!(feature = "split") && is_wasm_release {
        println!("cargo::rustc-cfg=split");
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
