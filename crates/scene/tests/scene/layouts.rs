use super::*;

fn window(width: u32, height: u32) -> Pane {
    Canvas::window([width, height], 1.0).pane()
}

fn rects(panes: impl IntoIterator<Item = Pane>) -> Vec<[i32; 4]> {
    let plain = |rect: PixelRect| [rect.x, rect.y, rect.width as i32, rect.height as i32];
    panes.into_iter().map(|pane| plain(pane.pixels())).collect()
}

#[track_caller]
fn assert_tiles(whole: Pane, parts: &[Pane]) {
    let camera = Stage::new().camera;
    let parts: Vec<_> = parts.iter().map(|&part| Viewport::new("part", camera, part).pixel_rect([0, 0])).collect();
    assert_eq!(parts.iter().map(|part| part.area()).sum::<u64>(), whole.pixels().area(), "{whole:?} {parts:?}");
    for (at, &part) in parts.iter().enumerate().filter(|(_, part)| part.area() > 0) {
        assert_eq!(part.intersection(whole.pixels()), Some(part));
        assert!(parts[..at].iter().all(|other| other.intersection(part).is_none()), "{parts:?}");
    }
}

#[test]
fn panes_come_in_reading_order_and_round_as_fractions_do() {
    assert_eq!(rects(window(1280, 721).rows([1.0, 1.0], 0.0)), [[0, 360, 1280, 361], [0, 0, 1280, 360]]);
    assert_eq!(rects(window(101, 50).columns([1.0; 3], 0.0)), [[0, 0, 33, 50], [33, 0, 34, 50], [67, 0, 34, 50]]);
    assert_eq!(rects(window(22, 12).grid(2, 2, 2.0)), [[0, 7, 10, 5], [12, 7, 10, 5], [0, 0, 10, 5], [12, 0, 10, 5]]);
    let cells = window(40, 30).table([3.0, 1.0], [Span::Fixed(10.0), Span::Weight(1.0)], 0.0);
    assert_eq!(rects(cells), [[0, 20, 30, 10], [30, 20, 10, 10], [0, 0, 30, 20], [30, 0, 10, 20]]);
}

#[test]
fn nested_panes_and_their_dividers_tile_every_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    for step in 0..4000 {
        let size = [(); 2].map(|()| rng.u32(..if step % 2 == 0 { 40 } else { 16_385 }));
        let whole = Canvas::window(size, [1.0, 1.25, 1.5, 2.0][rng.usize(..4)]).pane();
        let gap = [0.0, 1.0, 2.5, 7.0][rng.usize(..4)];
        let [a, b, c] = whole.columns([Span::Fixed(rng.f32() * 20.0), (rng.f32() + 0.01).into(), 0.3.into()], gap);
        let [top, bottom] = b.rows([rng.f32(), 0.7], gap);
        assert_tiles(whole, &[a, a.divider(b), top, top.divider(bottom), bottom, b.divider(c), c]);
        assert_tiles(c, &c.grid(rng.usize(1..8), rng.usize(1..8), 0.0).collect::<Vec<_>>());

        let (count, split) = (rng.usize(1..10), [Split::SideBySide, Split::Stacked][rng.usize(..2)]);
        let players = whole.players(count, split, gap);
        assert_eq!((players.panes().count(), players.dividers().count()), (count, count - 1));
        assert_tiles(whole, &players.panes().chain(players.dividers()).collect::<Vec<_>>());
    }
}

#[test]
fn gaps_are_equal_under_any_scale_factor() {
    for width in 100..400 {
        let panes = Canvas::window([width, 10], 1.25).pane().columns([1.0; 7], 3.0);
        assert!(panes.windows(2).all(|pair| pair[0].divider(pair[1]).pixels().size() == [3, 10]), "{width}");
    }
}

#[test]
fn players_split_in_either_direction() {
    let players = |count, split| window(102, 52).players(count, split, 2.0);
    assert_eq!(rects(players(0, Split::Stacked).panes()).len(), 0);
    assert_eq!(rects(players(1, Split::Stacked).panes()), [[0, 0, 102, 52]]);
    assert_eq!(rects(players(2, Split::Stacked).panes()), [[0, 27, 102, 25], [0, 0, 102, 25]]);
    assert_eq!(rects(players(2, Split::SideBySide).dividers()), [[50, 0, 2, 52]]);
    assert_eq!(rects(players(3, Split::Stacked).panes()), [[0, 27, 102, 25], [0, 0, 50, 25], [52, 0, 50, 25]]);
    assert_eq!(rects(players(3, Split::SideBySide).panes()), [[0, 0, 50, 52], [52, 27, 50, 25], [52, 0, 50, 25]]);
    assert_eq!(rects(players(4, Split::SideBySide).panes()), rects(window(102, 52).grid(2, 2, 2.0)));
}

#[test]
fn logical_pixels_scale_on_windows_only() {
    let corners = [Corner::TopLeft, Corner::TopRight, Corner::BottomLeft, Corner::BottomRight];
    let insets = |canvas: Canvas| rects(corners.map(|corner| canvas.pane().inset(corner, [40.0, 20.0], 8.0)));
    let scaled = [[10, 65, 50, 25], [140, 65, 50, 25], [10, 10, 50, 25], [140, 10, 50, 25]];
    assert_eq!(insets(Canvas::window([200, 100], 1.25)), scaled);

    let mut scene = Scene::new();
    let target = scene.add_texture(Texture::target([200, 100], TargetFormat::Srgb8)).unwrap();
    assert_eq!(insets(Canvas::target(&scene, target).unwrap())[1], [152, 72, 40, 20]);
    assert_eq!(insets(Canvas::offscreen([200, 100]))[1], [152, 72, 40, 20]);

    let part = Canvas::window([200, 100], 2.0).pane().part([10.0, -5.0], [30.0, 20.0]);
    assert_eq!(rects([part]), [[20, 70, 60, 40]]);
    assert!(part.contains([20.0, 29.9]) && !part.contains([20.0, 30.0]) && !part.contains([80.0, 0.0]));
}

#[test]
fn letterboxes_and_whole_multiples_are_centred() {
    assert_eq!(rects([window(1920, 1200).letterbox(16.0 / 9.0)]), [[0, 60, 1920, 1080]]);
    assert_eq!(rects([window(1920, 1080).letterbox(16.0 / 9.0)]), [[0, 0, 1920, 1080]]);
    assert_eq!(rects([window(1921, 1080).letterbox(4.0 / 3.0)]), [[240, 0, 1440, 1080]]);
    let pixel_art = |size| Canvas::window(size, 1.5).pane().whole_multiple([320, 180]);
    assert_eq!(rects([[1001, 801], [160, 100]].map(pixel_art)), [[20, 130, 960, 540], [0, 5, 160, 90]]);
}

#[test]
fn hostile_numbers_give_empty_panes() {
    let is_empty = |pane: Pane| pane.pixels().area() == 0;
    let whole = window(100, 80);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0] {
        assert!(whole.columns([bad; 3], 1.0).into_iter().all(is_empty));
        assert_eq!(rects(whole.columns([bad, 1.0], bad)), [[0, 0, 0, 80], [0, 0, 100, 80]]);
        assert!(is_empty(whole.letterbox(bad)) && is_empty(whole.inset(Corner::TopLeft, [bad; 2], bad)));
        assert!(is_empty(whole.part([bad; 2], [bad; 2])));
        assert_eq!(Canvas::window([100, 80], bad).pane(), whole);
    }
    for gap in [100.0, 1e9, f32::MAX] {
        assert!(whole.grid(3, 3, gap).chain(whole.players(4, Split::Stacked, gap).panes()).all(is_empty));
        assert!(is_empty(whole.shrunk(gap)) && is_empty(whole.inset(Corner::TopLeft, [10.0; 2], gap)));
    }
    assert_eq!(whole.inset(Corner::TopRight, [f32::MAX; 2], 0.0), whole);
    assert!(window(0, 0).grid(2, 2, 1.0).chain([window(0, 0).letterbox(1.0)]).all(is_empty));
    assert!(is_empty(whole.whole_multiple([0, 0])) && whole.grid(0, 5, 0.0).count() == 0);
}
