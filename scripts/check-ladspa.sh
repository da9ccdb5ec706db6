#!/bin/sh
# Runs the LADSPA plug-in in real hosts, and compares its samples with those of `garchkit enhance --live`.
#
#   cargo build --release -p garchkit-cli -p garchkit-ladspa && scripts/check-ladspa.sh [BUILD_FOLDER]
#
# Needs ffmpeg, sox and ladspa-sdk. Where PipeWire is installed, a private instance loads the filter-chain file.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:-$root/target/release}" && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
cd "$work"
plugin=$work/libgarchkit_ladspa.so
cp "$build/libgarchkit_ladspa.so" "$plugin"

# compare LABEL FILE: FILE must have the length of command.wav, and its samples to 1e-4.
compare() {
    [ "$(soxi -V1 -s "$2")" = "$(soxi -V1 -s command.wav)" ] || { echo "$1: the length differs" >&2; exit 1; }
    sox -V1 -m -v 1 command.wav -v -1 "$2" -n stat 2>&1 | awk -v label="$1" '
        /^(Maximum|Minimum) amplitude/ { size = $3 < 0 ? -$3 : $3; if (size > largest) largest = size; seen++ }
        END { printf "%s: largest difference %.6f\n", label, largest; exit !(seen == 2 && largest <= 0.0001) }'
}

for layout in mono:16000 mono:48000 stereo:44100; do
    label=garchkit_${layout%:*} rate=${layout#*:}
    case $layout in mono:*) channels=1 ;; *) channels=2 ;; esac
    sox -R -V1 "$root/data/timit/dr1-fvmh0/si1466.sph" -r "$rate" -c "$channels" speech.wav
    sox -R -V1 speech.wav noise.wav synth whitenoise pinknoise vol 0.03
    sox -R -V1 -m speech.wav noise.wav -t wavpcm noisy.wav
    sox -V1 noisy.wav -e float -b 32 float.wav

    "$build/garchkit" enhance float.wav command.wav --live --force
    ffmpeg -v error -y -i float.wav -af "ladspa=file=$plugin:plugin=$label:latency=1" -c:a pcm_f32le ffmpeg.wav
    compare "ffmpeg, $layout, defaults" ffmpeg.wav

    "$build/garchkit" enhance float.wav command.wav --live --force --max-attenuation 12
    ffmpeg -v error -y -i float.wav -af "ladspa=file=$plugin:plugin=$label:latency=1:controls=12" -c:a pcm_f32le ffmpeg.wav
    compare "ffmpeg, $layout, 12 dB" ffmpeg.wav
    sox -V1 float.wav sox.wav ladspa -l "$plugin" "$label" 12
    compare "sox, $layout, 12 dB" sox.wav

    # applyplugin leaves the latency in: it is where a click comes out at 0 dB.
    ffmpeg -v error -y -f lavfi -i "aevalsrc=0.5*eq(n\,0):s=$rate:d=0.1" -ac "$channels" click.wav
    latency=$(ffmpeg -v error -i click.wav -af "ladspa=file=$plugin:plugin=$label:controls=0" -f wav - |
        sox -V1 -t wav - -t dat - | awk '!/^;/ { if ($2 > 0.1) print count; count++ }')
    applyplugin -s1 noisy.wav applied.wav "$plugin" "$label" 12 >/dev/null
    sox -V1 applied.wav aligned.wav trim "${latency}s" "$(soxi -s noisy.wav)s"
    compare "applyplugin, $layout, 12 dB, $latency samples late" aligned.wav
done

[ "$(analyseplugin "$plugin" | grep -c 'Hard Real-Time')" = 3 ]
echo "analyseplugin: three real-time plug-ins"

if ! command -v pipewire >/dev/null; then
    echo "PipeWire: not installed, so not checked"
    exit
fi
export PIPEWIRE_RUNTIME_DIR="$work" XDG_RUNTIME_DIR="$work" PIPEWIRE_CONFIG_DIR="$work" PIPEWIRE_REMOTE=pipewire-0
unset PIPEWIRE_CORE
modules() { for module in "$@"; do echo "{ name = libpipewire-module-$module }"; done; }
for name in pipewire client; do
    cat >"$name.conf" <<EOF
context.properties = { support.dbus = false core.daemon = $([ $name = pipewire ] && echo true || echo false) core.name = pipewire-0 }
context.spa-libs = { audio.convert.* = audioconvert/libspa-audioconvert support.* = support/libspa-support }
context.modules = [ $(modules protocol-native access client-node adapter) ]
EOF
done
mkdir pipewire.conf.d
cp "$root/crates/ladspa/pipewire/garchkit-microphone.conf" pipewire.conf.d
LADSPA_PATH=$work PIPEWIRE_DEBUG=1 pipewire &
server=$!
for _ in $(seq 50); do
    if [ -S pipewire-0 ] && timeout 5 pw-dump >nodes.json 2>/dev/null && grep -q garchkit_microphone nodes.json; then
        grep -q '"garchkit:Max attenuation (dB)"' nodes.json
        echo "PipeWire: the microphone and its control are there"
        exit
    fi
    sleep 0.2
done
echo "PipeWire: the microphone did not appear" >&2
exit 1
