// The workload format of ../README.md, and what contender.js and page.js add to it.

import type * as THREE from "three";

export type Vector = [x: number, y: number, z: number];
export type Rect = [x: number, y: number, width: number, height: number];

export interface Job {
  frames: number;
  unlit: boolean;
  variant: string[];
}

export interface Workload {
  size: [width: number, height: number];
  sun_direction: Vector;
  meshes: Mesh[];
  materials: Material[];
  nodes: Node[];
  views: View[];
}

export interface Mesh {
  positions: Vector[];
  normals: Vector[];
  indices: number[];
}

export interface Material {
  base_color: number[];
  metallic: number;
  roughness: number;
}

export interface Node {
  mesh: number;
  material: number;
  translation: Vector;
  rotation: [x: number, y: number, z: number, w: number];
  scale: number;
  layer: number;
  moving: boolean;
  // The rest is set while the scene is built; `object` only where each node has its own.
  matrix: THREE.Matrix4;
  sin: number;
  cos: number;
  object: THREE.Mesh;
  commit: () => void;
}

export interface View {
  rect: Rect;
  clear: number[];
  layers: number[];
  eye: Vector;
  forward: Vector;
  up: Vector;
  velocity: Vector;
  /** A perspective has only `fov_y`, and an orthographic projection only `height`. */
  projection: { kind: "perspective" | "orthographic"; fov_y: number; height: number; near: number; far: number };
}

export type Builder = (
  nodes: Node[],
  geometries: THREE.BufferGeometry[],
  materials: THREE.Material[],
) => Generator<THREE.Object3D>;
