// Builds a workload's scene in three.js, times it, and posts the picture and the result to contender.js.

import * as THREE from "./three.module.js";

/** @import { Builder, Job, Material, Mesh, Node, Rect, Vector, View, Workload } from "./types.js" */

// The same light as in ../workload. three.js divides the ambient light by pi as well.
const SUN = 2.5;
const AMBIENT = 0.2 * Math.PI;
const WARM_UP_FRAMES = 10; // for the JavaScript compiler as much as for the shaders

/** @param {Vector} xyz */
const vector = (xyz) => new THREE.Vector3(...xyz);
/** @param {number[]} rgba */
const color = ([r, g, b]) => new THREE.Color().setRGB(r, g, b, THREE.LinearSRGBColorSpace);

/** @param {Mesh} mesh */
function geometry(mesh) {
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.Float32BufferAttribute(mesh.positions.flat(), 3))
    .setAttribute("normal", new THREE.Float32BufferAttribute(mesh.normals.flat(), 3))
    .setIndex(mesh.indices);
}

/** @type {(source: Material, unlit: boolean) => THREE.Material} */
function material({ base_color, metallic, roughness }, unlit) {
  if (unlit) return new THREE.MeshBasicMaterial({ color: color(base_color) });
  return new THREE.MeshStandardMaterial({ color: color(base_color), metalness: metallic, roughness });
}

/** @param {View} view */
function camera({ rect, projection: { kind, fov_y, height, near, far }, forward, up, layers }) {
  const aspect = rect[2] / rect[3];
  const half = height / 2;
  const result =
    kind === "perspective"
      ? new THREE.PerspectiveCamera(THREE.MathUtils.radToDeg(fov_y), aspect, near, far)
      : new THREE.OrthographicCamera(-half * aspect, half * aspect, half, -half, near, far);
  result.up.fromArray(up);
  result.lookAt(vector(forward));
  result.layers.disableAll();
  for (const layer of layers) result.layers.enable(layer);
  return result;
}

// Each builder yields objects, and gives each node a `commit` that passes its changed matrix on.

/** @type {Builder} */
function* objects(nodes, geometries, materials) {
  for (const node of nodes) {
    const mesh = new THREE.Mesh(geometries[node.mesh], materials[node.material]);
    mesh.matrixWorld = node.matrix;
    mesh.layers.set(node.layer);
    node.object = mesh;
    node.commit = () => {};
    yield mesh;
  }
}

/** @type {Builder} */
function* instanced(nodes, geometries, materials) {
  for (const group of Map.groupBy(nodes, (n) => [n.mesh, n.material, n.layer, n.moving].join()).values()) {
    const [first] = group;
    const mesh = new THREE.InstancedMesh(geometries[first.mesh], materials[first.material], group.length);
    group.forEach((node, slot) => {
      node.commit = () => {
        mesh.setMatrixAt(slot, node.matrix);
        mesh.instanceMatrix.needsUpdate = true;
      };
      node.commit();
    });
    mesh.computeBoundingSphere();
    if (first.moving && mesh.boundingSphere) mesh.boundingSphere.radius += 1; // as far as a node strays
    mesh.layers.set(first.layer);
    yield mesh;
  }
}

/** @type {Builder} */
function* batched(nodes, geometries, materials) {
  for (const group of Map.groupBy(nodes, (n) => [n.material, n.layer].join()).values()) {
    const [first] = group;
    const used = [...new Set(group.map((node) => geometries[node.mesh]))];
    const vertices = used.reduce((sum, shape) => sum + shape.attributes.position.count, 0);
    const indices = used.reduce((sum, shape) => sum + (shape.index?.count ?? 0), 0);
    const mesh = new THREE.BatchedMesh(group.length, vertices, indices, materials[first.material]);
    const ids = new Map(used.map((shape) => [shape, mesh.addGeometry(shape)]));
    for (const node of group) {
      const slot = mesh.addInstance(/** @type {number} */ (ids.get(geometries[node.mesh])));
      node.commit = () => mesh.setMatrixAt(slot, node.matrix);
      node.commit();
    }
    mesh.computeBoundingSphere();
    if (mesh.boundingSphere) mesh.boundingSphere.radius += 1; // as far as a node strays
    mesh.layers.set(first.layer);
    yield mesh;
  }
}

/** @type {(workload: Workload, job: Job) => THREE.Scene} */
function buildScene(workload, job) {
  const scene = new THREE.Scene();
  const sun = new THREE.DirectionalLight(0xffffff, SUN);
  sun.position.copy(vector(workload.sun_direction).negate());
  for (const light of [sun, new THREE.AmbientLight(0xffffff, AMBIENT)]) {
    light.layers.enableAll();
    scene.add(light);
  }
  // Left on, every view would walk and recompute every matrix.
  scene.updateMatrixWorld();
  scene.matrixWorldAutoUpdate = false;

  workload.nodes.forEach((node, index) => {
    const rotation = new THREE.Quaternion(...node.rotation);
    const scale = new THREE.Vector3().setScalar(node.scale);
    node.matrix = new THREE.Matrix4().compose(vector(node.translation), rotation, scale);
    node.sin = Math.sin(index);
    node.cos = Math.cos(index);
  });
  const build = [instanced, batched].find(({ name }) => job.variant.includes(name)) ?? objects;
  const materials = workload.materials.map((source) => material(source, job.unlit));
  for (const object of build(workload.nodes, workload.meshes.map(geometry), materials)) scene.add(object);
  return scene;
}

/**
 * Returns a function that leaves in the scene only the lights and the nodes that a camera may see.
 * @type {(scene: THREE.Scene, nodes: Node[]) => (camera: THREE.Camera) => void}
 */
function preculler(scene, nodes) {
  const lights = scene.children.filter((child) => child instanceof THREE.Light);
  const spheres = new Float32Array(4 * nodes.length);
  nodes.forEach((node, index) => {
    const shape = node.object.geometry;
    if (!shape.boundingSphere) shape.computeBoundingSphere();
    const { center, radius } = /** @type {THREE.Sphere} */ (shape.boundingSphere);
    const strays = node.moving ? 1 : 0;
    spheres.set([...node.translation, (center.length() + radius) * node.scale + strays], 4 * index);
  });
  const [frustum, clip, sphere] = [new THREE.Frustum(), new THREE.Matrix4(), new THREE.Sphere()];
  return (camera) => {
    camera.updateMatrixWorld();
    frustum.setFromProjectionMatrix(clip.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse));
    scene.children = [...lights];
    for (let index = 0; index < nodes.length; index++) {
      sphere.center.fromArray(spheres, 4 * index);
      sphere.radius = spheres[4 * index + 3];
      if (frustum.intersectsSphere(sphere)) scene.children.push(nodes[index].object);
    }
  };
}

/**
 * How many leading views have one clear colour and do not overlap, so that one clear can serve them all.
 * @param {{ rect: Rect, clear: THREE.Color }[]} views
 */
function sideBySide(views) {
  /** @type {(a: Rect, b: Rect) => boolean} */
  const overlap = (a, b) => [0, 1].every((axis) => a[axis] < b[axis] + b[axis + 2] && b[axis] < a[axis] + a[axis + 2]);
  /** @type {(view: (typeof views)[number], index: number) => boolean} */
  const clashes = (view, index) =>
    views.slice(0, index).some((earlier) => !earlier.clear.equals(view.clear) || overlap(earlier.rect, view.rect));
  return views.some(clashes) ? views.findIndex(clashes) : views.length;
}

/** @param {number[]} values */
function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

async function run() {
  /** @param {string} url */
  const load = async (url) => (await fetch(url)).json();
  /** @type {[Job, Workload]} */
  const [job, workload] = await Promise.all([load("/job.json"), load("/workload.json")]);
  const canvas = new OffscreenCanvas(...workload.size);
  const renderer = new THREE.WebGLRenderer({
    canvas,
    preserveDrawingBuffer: true,
    powerPreference: "high-performance",
  });
  const gl = renderer.getContext();
  const scene = buildScene(workload, job);
  const moving = workload.nodes.filter((node) => node.moving);
  const views = workload.views.map((view) => ({ ...view, camera: camera(view), clear: color(view.clear) }));
  const precull = job.variant.includes("precull") ? preculler(scene, workload.nodes) : null;
  const sharing = job.variant.includes("one-clear") ? sideBySide(views) : 0;

  /** @param {number} frame */
  function submit(frame) {
    const [sin, cos] = [Math.sin(0.1 * frame), Math.cos(0.1 * frame)];
    for (const node of moving) {
      const at = node.translation;
      node.matrix.setPosition(at[0] + sin * node.cos + cos * node.sin, at[1], at[2] + cos * node.cos - sin * node.sin);
      node.commit();
    }
    for (const [index, { camera, eye, velocity, rect, clear }] of views.entries()) {
      camera.position.fromArray(velocity).multiplyScalar(frame).add(vector(eye));
      precull?.(camera);
      renderer.setViewport(...rect);
      renderer.setScissor(...rect);
      renderer.setScissorTest(index >= sharing);
      renderer.setClearColor(clear);
      renderer.autoClear = index === 0 || index >= sharing;
      renderer.render(scene, camera);
    }
  }

  // WebGL's finish() need not block; reading a pixel back must.
  const pixel = new Uint8Array(4);
  /** @type {[number[], number[]]} */
  const [cpuMs, frameMs] = [[], []];
  for (let frame = -WARM_UP_FRAMES; frame < job.frames; frame++) {
    const start = performance.now();
    submit(Math.max(frame, 0));
    const submitted = performance.now();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    if (frame < 0) continue;
    frameMs.push(performance.now() - start);
    cpuMs.push(submitted - start);
  }
  const error = gl.getError();
  if (error) throw new Error(`WebGL error ${error}`);

  await fetch("/png", { method: "POST", body: await canvas.convertToBlob() });
  const names = gl.getExtension("WEBGL_debug_renderer_info");
  if (!names) throw new Error("WebGL does not name its adapter");
  const adapter = gl.getParameter(names.UNMASKED_RENDERER_WEBGL);
  return { frame_ms: median(frameMs), cpu_ms: median(cpuMs), adapter };
}

const result = await run().catch((error) => ({ error: error.stack ?? String(error) }));
await fetch("/result", { method: "POST", body: JSON.stringify(result) });
