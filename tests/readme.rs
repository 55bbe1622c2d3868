//! The README's program is the example's.

#[test]
fn the_readme_shows_the_headless_example() {
    let (_, program) = include_str!("../examples/headless.rs").split_once("\n\n").unwrap();
    assert!(include_str!("../README.md").contains(program));
}
