// contender.js serves three.js under this name.
export * from "three";
