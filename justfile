set positional-arguments

experiments := "cargo run --release --bin experiments --"
train := "cargo run --release --package garchkit-train --"

# List the recipes
default:
    @just --list --unsorted

# Table 1 of the paper, beside the published values
reproduce-table1 *options:
    {{ experiments }} run experiments/table1.toml "$@"

# Every speech result of the paper and the slides, the ablation, the sweeps, the richer models and the baselines
reproduce *options:
    for name in table1 eight-algorithms figure1 phone-classes spectral-analysis priors decision-weight \
        oracle-ablation snr-sweep overlap-sweep model-order baselines; do \
        {{ experiments }} run "experiments/$name.toml" "$@" || exit; \
    done

# The slides' anomaly detector and its rivals, on simulated clutter
reproduce-anomaly *options:
    {{ experiments }} run experiments/anomaly.toml "$@"

# One experiment file
[no-cd]
run file *options:
    cargo run --release --manifest-path {{ quote(justfile_directory() / "Cargo.toml") }} --bin experiments -- run "$@"

# The tests
test:
    cargo test --release

# Time every feature beside its installed peers
bench *options:
    cargo build --release --workspace --exclude garchkit-train --exclude garchkit-python
    python3 bench/run.py "$@"

# Train a model for `garchkit enhance --model`
train speech_dir noise_dir *options:
    {{ train }} steered "$@"

# Tune a recipe for `garchkit enhance --model`
tune speech_dir noise_dir *options:
    {{ train }} blind "$@"
