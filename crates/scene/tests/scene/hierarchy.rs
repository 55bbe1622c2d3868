use super::*;

#[test]
fn children_move_with_their_parents_before_and_after_settling() {
    let mut stage = Stage::new();
    let [left, right] = [-5.0, 5.0].map(|x| stage.add(Node::group().at([x, 0.0, 0.0]).scaled([2.0; 3])));
    let [a, b, c] = [(); 3].map(|()| stage.cube(|node| node.child_of(left).at([0.0, 1.0, 0.0])));
    for (parent, place) in [(Some(right), [5.0, 2.0, 0.0]), (None, [0.0, 1.0, 0.0]), (Some(left), [-5.0, 2.0, 0.0])] {
        stage.scene.set_parent(b, parent).unwrap();
        assert_near(stage.scene.world_transform(b).unwrap().translation, place, 0.0);
        assert_near(stage.scene.settle().world_transform(b).unwrap().translation, place, 0.0);
    }
    assert_eq!(stage.scene.subtree(left).collect::<Vec<_>>(), [left, a, c, b]);
    assert_eq!(stage.scene.children(right).count(), 0);
}

#[test]
fn a_cycle_is_refused_and_changes_nothing() {
    let mut stage = Stage::new();
    let top = stage.add(Node::group());
    let middle = stage.add(Node::group().child_of(top));
    let bottom = stage.add(Node::group().child_of(middle));
    for parent in [top, middle, bottom] {
        let edit = |node: &mut Node| (node.parent, node.visible) = (Some(parent), false);
        assert_eq!(stage.scene.edit(top, edit), Err(SceneError::Cycle));
        assert_eq!(stage.scene.node(top), Some(&Node::group()));
    }
}

#[test]
fn removal_takes_the_subtree_and_leaves_its_handles_stale() {
    let (mut stage, mut other) = (Stage::new(), Stage::new());
    let root = stage.cube(|node| node);
    let [gone, kept] = [(); 2].map(|()| stage.cube(|node| node.child_of(root)));
    let lamp = stage.add(Node::light(Light::sun(Color::WHITE, 1.0)).child_of(gone));
    assert_eq!(stage.scene.settle().lights(Worlds::All).count(), 1);
    stage.scene.remove(gone).unwrap();
    let reused = [(); 2].map(|()| stage.cube(|node| node));
    assert_eq!(stage.drawn(Layers::ALL, Worlds::All), [root, kept, reused[0], reused[1]]);
    assert_eq!((stage.scene.len(), stage.scene.settle().lights(Worlds::All).count()), (5, 0));

    let scene = &mut stage.scene;
    for stale in [gone, lamp, other.cube(|node| node)] {
        assert!(scene.node(stale).is_none() && scene.world_transform(stale).is_none());
        assert_eq!(scene.subtree(stale).count(), 0);
        let edits = [scene.remove(stale), scene.set_position(stale, Vec3::ONE), scene.edit(stale, |_| {})];
        assert!(edits.iter().all(|edit| *edit == Err(SceneError::Stale("node"))));
        assert_eq!(scene.set_parent(kept, Some(stale)), Err(SceneError::Stale("parent")));
    }
    assert_eq!(scene.add(Node::mesh(other.cube, stage.plain)), Err(SceneError::Stale("mesh")));
    assert_eq!(scene.add(Node::mesh(stage.cube, other.plain)), Err(SceneError::Stale("material")));
}

#[test]
fn a_deep_chain_and_a_comb_can_be_linked_in_any_order() {
    const LENGTH: usize = 100_000;
    let mut shuffled: Vec<_> = (1..LENGTH).collect();
    fastrand::Rng::with_seed(6).shuffle(&mut shuffled);
    for order in [(1..LENGTH).collect(), (1..LENGTH).rev().collect(), shuffled] {
        for is_comb in [false, true] {
            let mut stage = Stage::new();
            let nodes: Vec<_> = (0..LENGTH).map(|_| stage.add(Node::group().at(Vec3::X))).collect();
            for &at in &order {
                let parent = if is_comb { (at - 1) & !1 } else { at - 1 };
                stage.scene.set_parent(nodes[at], Some(nodes[parent])).unwrap();
            }
            let (last, depth) = (nodes[LENGTH - 1], if is_comb { LENGTH / 2 + 1 } else { LENGTH });
            assert_eq!(stage.scene.settle().world_transform(last).unwrap().translation.x, depth as f64);
            assert_eq!(stage.scene.set_parent(nodes[0], Some(last)), Err(SceneError::Cycle));
            stage.scene.remove(nodes[0]).unwrap();
            assert_eq!(stage.scene.len(), 1);
        }
    }
}

#[test]
fn layers_order_and_visibility_are_inherited() {
    let mut stage = Stage::new();
    let [red, blue] = ["red", "blue"].map(|name| stage.scene.layer(name).unwrap());
    let root = stage.cube(|node| node);
    let heir = stage.cube(|node| node.child_of(root));
    let own = stage.cube(|node| node.child_of(heir).on(blue).ordered(-2));
    assert_eq!(stage.drawn(Layers::DEFAULT, Worlds::All), [root, heir]);
    stage.edit(root, |node| (node.layers, node.draw_order) = (Some(red), Some(7)));
    assert_eq!([stage.drawn(red, Worlds::All), stage.drawn(blue, Worlds::All)], [vec![root, heir], vec![own]]);
    assert_eq!([heir, own].map(|node| stage.item(node).draw_order), [7, -2]);
    stage.edit(heir, |node| node.visible = false);
    assert_eq!(stage.drawn(Layers::ALL, Worlds::All), [root]);
    stage.scene.set_parent(own, None).unwrap();
    assert_eq!(stage.drawn(Layers::ALL, Worlds::All), [root, own]);
}

#[test]
fn there_are_64_layers() {
    let mut stage = Stage::new();
    let named: Vec<_> = (1..64).map(|number| stage.scene.layer(&number.to_string()).unwrap()).collect();
    let cubes: Vec<_> = named.iter().map(|&layer| stage.cube(|node| node.on(layer))).collect();
    assert!(named.iter().zip(cubes).all(|(&layer, cube)| stage.drawn(layer, Worlds::All) == [cube]));
    assert_eq!(stage.scene.layer("more"), Err(SceneError::TooManyLayers("more".into())));
    assert_eq!([stage.scene.layer("default"), stage.scene.layer("63")], [Ok(Layers::DEFAULT), Ok(named[62])]);
    assert_eq!(stage.scene.layers().fold(Layers::NONE, |all, (_, layer)| all | layer), Layers::ALL);
}

#[test]
fn a_node_belongs_to_its_nearest_world() {
    let mut stage = Stage::new();
    let (shared, outer) = (stage.cube(|node| node), stage.add(Node::world()));
    let inner = stage.add(Node::world().child_of(outer));
    let [a, b] = [outer, inner].map(|world| stage.cube(|node| node.child_of(world)));
    assert_eq!(stage.drawn(Layers::ALL, Worlds::Shared), [shared]);
    assert_eq!(stage.drawn(Layers::ALL, Worlds::One(outer)), [shared, a]);
    assert_eq!(stage.drawn(Layers::ALL, Worlds::One(inner)), [shared, b]);
    stage.edit(inner, |node| node.is_world = false);
    assert_eq!(stage.drawn(Layers::ALL, Worlds::One(outer)), [shared, a, b]);
}
