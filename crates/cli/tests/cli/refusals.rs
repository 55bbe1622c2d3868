//! What a faulty stage is told.

use manyview_cli::Stage;

use crate::common::{Folder, VIEW, parse};

/// Checks that `text` is refused at the line that ends in `# !`, in words that include `expected`.
fn assert_refused(folder: &Folder, text: &str, expected: &str) {
    let line = text.lines().position(|line| line.ends_with("# !")).unwrap() + 1;
    for text in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let report = Stage::read(folder.write("stage.toml", &text)).expect_err(&text).to_string();
        assert!(report.contains(&format!("stage.toml:{line}:")) && report.contains(expected), "{text}\n{report}");
    }
}

#[test]
fn faults_are_shown_at_their_lines() {
    let folder = Folder::new();
    folder.image("brick.png", &[[255; 4]]);
    folder.model("box.gltf", |_| ());
    folder.write("broken.glb", "glTF");
    for (text, expected) in [
        ("\nsize = [1, # !", "unclosed array"),
        ("# !", "the stage is empty"),
        ("\nbackground =\u{a0}'red' # !", "U+00A0"),
        ("\nsize\u{3000}= [1, 1] # !", "U+3000"),
        ("\nsizes = [1, 1] # !", "did you mean `size`?"),
        ("\n[[viewports]] # !", "did you mean `viewport`?"),
        ("\n[node] # !", "[[node]]"),
        ("novelty = 1\nversion = 2 # !", "version 2"),
        ("size = [16385, 1] # !", "from 1 to 16384"),
        ("size = [0, 1] # !", "from 1 to 16384"),
        ("background = [2, 0, 0] # !", "[0, 1]"),
        ("[[node]]\npostion = [0, 0, 0] # !", "did you mean `position`?"),
        ("[[node]]\nshape = 'box'\ncolour = 'red' # !", "did you mean `color`?"),
        ("[[node]]\nshape = 'box'\ncolor = 'tomatoe' # !", "not a CSS colour"),
        ("[[node]]\nshape = 'box'\ncolor = [-1, 0, 0] # !", "`color` must be finite and not negative"),
        ("[[node]]\nshape = 'box'\nmetallic = 2 # !", "`metallic` must lie in [0, 1]"),
        ("[[node]]\nshape = 'spehre' # !", "did you mean `sphere`?"),
        ("[[node]]\nshape = 'teapot' # !", "the choices are `box`"),
        ("[[node]]\nshape = 'box'\nmodel = 'box.gltf' # !", "not both"),
        ("[[node]]\nshape = 'box' # !\nmirror = true", "must be a \"quad\""),
        ("[[node]]\nposition = [0, 0, 0, 0] # !", "a list of 3 numbers"),
        ("[[node]]\nposition = [\n0,\nnan, # !\n0]", "finite"),
        ("[[node]]\nscale = [1, 1e39, 1] # !", "finite"),
        ("[[node]]\nvisible = 'false' # !", "without quotes"),
        ("[[node]]\nname = 'truck'\n[[node]]\nparent = 'truk' # !", "did you mean `truck`?"),
        ("[[node]]\nname = 'a'\nparent = 'a' # !", "cycle"),
        ("[[node]]\nname = 'a'\nparent = 'b'\n[[camera]]\nname = 'b'\nparent = 'a' # !", "cycle"),
        ("[[node]]\nparent = 'a' # !\n[[node]]\nname = 'a'\n[[camera]]\nname = 'a'", "ambiguous"),
        ("[[node]]\nshape = 'quad'\ntexture = 'brik.png' # !", "did you mean `brick.png`?"),
        ("[[target]]\nname = 'feed'\nsize = [1, 1]\n[[node]]\nshape = 'quad'\ntexture = 'fed' # !", "mean `feed`?"),
        ("[[node]]\nmodel = 'broken.glb' # !", "broken.glb: "),
        ("[[node]]\nmodel = '.' # !", "it is no file"),
        ("[[node]]\nmodel = 'box.gltf'\nanimation = 'Rise' # !", "did you mean `rise`?"),
        ("[[camera]]\nname = 'a'\n[[camera]]\nname = 'a' # !", "already a camera"),
        ("[[camera]] # !\nname = 'a'\nkind = 'orthographic'", "needs `height`"),
        ("[[camera]]\nname = 'a'\nfov_y = 180 # !", "between 0 and 180"),
        ("[[camera]]\nname = 'a'\nfov_y = 50\nnear = 0 # !", "`near` must be above 0"),
        ("[[camera]]\nname = 'a'\nlook_at = [0, 0, 0] # !", "differ from `position`"),
        ("[[camera]]\nname = 'a'\nlayers = ['Default'] # !", "did you mean `default`?"),
        ("[[light]]\ndirection = [0, 0, 0] # !", "not be zero"),
        ("[[light]]\nkind = 'spot'\nouter_angle = 91 # !", "(0, 90]"),
        ("[[light]]\nshadows = true\nshadow_map_size = 100 # !", "power of two"),
    ] {
        assert_refused(&folder, text, expected);
    }
}

#[test]
fn a_viewports_refusals_name_it_and_the_key() {
    let folder = Folder::new();
    for (keys, expected) in [
        ("rect = [0, 0, -1, 1] # !", "view \"main\": in `rect`, `width`"),
        ("rect = [inf, 0, 1, 1] # !", "view \"main\": `rect` needs a finite"),
        ("depth_range = [0.6, 0.5] # !", "view \"main\": in `depth_range`"),
        ("clear_color = [1, 1, 2] # !", "view \"main\": `clear_color`"),
        ("clear_depth = 2 # !", "view \"main\": `clear_depth`"),
        ("clear_depth = 'kep' # !", "did you mean `keep`?"),
        ("resolution_scale = 5 # !", "view \"main\": `resolution_scale`"),
        ("layers = ['hud'] # !", "unknown layer \"hud\""),
        ("target = 'feed' # !", "no target is called \"feed\""),
        (
            "effects = [\n{ kind = 'fxaa' },\n{ kind = 'blur', radius = -1 }, # !\n]",
            "view \"main\": `effects` has a blur",
        ),
        ("effects = [{ kind = 'blur', radios = 1 }] # !", "did you mean `radius`?"),
        ("[[viewport]]\nid = 'main' # !\ncamera = 'eye'", "already a viewport called \"main\""),
        ("[[viewport]]\nid = 'other'\ncamera = 'eyes' # !", "did you mean `eye`?"),
    ] {
        assert_refused(&folder, &format!("{VIEW}{keys}"), expected);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let folder = Folder::new();
    let layers = Vec::from_iter((0..64).map(|layer| layer.to_string()));
    assert_refused(&folder, &format!("layers = {layers:?} # !"), "at most 64");
    assert_refused(&folder, &format!("{}[[light]] # !", "[[light]]\n".repeat(65_536)), "at most 65536");
    let target = |name| format!("[[target]]\nname = '{name}'\nsize = [16384, 16384]");
    assert_refused(&folder, &format!("{}\n{}\n{} # !", target(1), target(2), target(3)), "pixels in all");

    std::fs::File::create(folder.path("huge.toml")).unwrap().set_len(65 << 20).unwrap();
    assert!(Stage::read(folder.path("huge.toml")).unwrap_err().to_string().contains("limit of 64 MiB"));
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let report = Stage::read(Folder::new().write("latin.toml", b"\n# caf\xe9")).unwrap_err().to_string();
    assert!(report.contains("line 2 of") && report.contains("not UTF-8"), "{report}");
}

#[test]
fn a_key_without_effect_gets_a_warning() {
    let stage = parse(&format!("[[node]]\ncolor = 'red'\n[[camera]]\nname = 'a'\nheight = 3{VIEW}"));
    let [color, height] = &stage.warnings[..] else { panic!("{:?}", stage.warnings) };
    assert!(color.contains("`color` has no effect") && height.contains("stage.toml:5:1"), "{color}\n{height}");
}

#[test]
fn a_files_text_cannot_steer_the_terminal() {
    for text in ["\"\\u001b[2J\" = 1", "node = [{ parent = \"\u{9b}2J\u{202e}\" }]", "size = \u{1b}[2J"] {
        let report = Stage::parse(text, "\u{1b}[2J.toml").unwrap_err().to_string();
        assert!(!report.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{report:?}");
    }
}

#[test]
fn a_damaged_sample_is_read_or_refused_with_a_place() {
    let sample = Vec::from_iter(include_str!("../../../../assets/split_screen.toml").chars());
    let (mut rng, strays) = (fastrand::Rng::with_seed(2), Vec::from_iter("[]{}\"'=,.-#\n\r\t09eé\u{feff}\0".chars()));
    for _ in 0..500 {
        let mut text = sample.clone();
        let start = rng.usize(..text.len());
        text.splice(start..(start + rng.usize(..4)).min(text.len()), rng.choice(strays.iter().copied()));
        text.truncate(rng.usize(start..3 * sample.len()));
        if let Err(error) = Stage::parse(String::from_iter(text), "stage.toml") {
            assert!(error.to_string().contains("stage.toml:"), "{error}");
        }
    }
}
