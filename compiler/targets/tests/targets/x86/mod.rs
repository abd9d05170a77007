mod behaviour;
mod compiling;
mod instances;
