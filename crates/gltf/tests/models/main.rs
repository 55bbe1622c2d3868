//! Loads small files that the tests build.

mod file;
mod folders;
mod materials;
mod meshes;
mod mutation;
mod nodes;
mod refusals;
