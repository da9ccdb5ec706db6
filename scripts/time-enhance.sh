#!/bin/bash
# Prints the CPU time (the least of five runs) and peak memory of `garchkit enhance` for each kind of input.
#
#   cargo build --release -p garchkit-cli && scripts/time-enhance.sh [OPTION...]
#
# The options go to the command. Needs sox, ffmpeg and GNU time, and 1 GB of temporary space.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
enhance=("$root/target/release/garchkit" enhance --threads 1 "$@")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

sox -R "$root"/data/timit/*/*.sph speech.wav
sox -R speech.wav noise.wav synth pinknoise vol 0.03
sox -R -m speech.wav noise.wav noisy.wav
sox noisy.wav mono.wav repeat 20 trim 0 600
sox mono.wav minute.wav trim 0 60
sox mono.wav mono.flac
sox -R minute.wav -r 44100 -c 2 stereo-minute.wav
sox stereo-minute.wav stereo.wav repeat 9
sox -D mono.wav silence.wav vol 0
ffmpeg -v error -i mono.wav -compression_level 9 mono.mp3
sox mono.wav hours.wav repeat 17
mkdir short
sox mono.wav fifty.wav repeat 4
sox fifty.wav short/s.wav trim 0 3 : newfile : restart

# measure LABEL IN OUT [OPTION...]. Standard input is a pipe that carries `mono.wav`.
measure() {
    local label=$1 feed=/dev/null TIMEFORMAT='%3U %3S'
    shift
    [ "$1" != - ] || feed=mono.wav
    for _ in 1 2 3 4 5; do
        rm -rf out out.*
        { time /usr/bin/time -f %M -o memory "${enhance[@]}" "$@" > >(cat >/dev/null) < <(cat "$feed"); } 2>&1
    done | awk -v label="$label" '
        { seconds = $1 + $2; if (NR == 1 || seconds < least) least = seconds }
        END { getline kib <"memory"; printf "| %s | %.0f | %.1f |\n", label, 1000 * least, kib * 1.024 / 1000 }'
}

echo '| Input | CPU time (ms) | Peak memory (MB) |'
echo '|---|--:|--:|'
measure '1 minute, WAV' minute.wav out.wav
measure '10 minutes, WAV' mono.wav out.wav
measure '10 minutes, pipe to pipe' - -
measure '10 minutes, FLAC to FLAC' mono.flac out.flac
measure '10 minutes, MP3 to WAV' mono.mp3 out.wav
measure '10 minutes of digital silence' silence.wav out.wav
measure '10 minutes, 44.1 kHz stereo' stereo.wav out.wav
measure '10 minutes, with `--plot`' mono.wav out.wav --plot out.png
measure '1,000 files of 3 s' short out
measure '3 hours, WAV' hours.wav out.wav
