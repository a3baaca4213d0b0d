# shellcheck shell=bash
# Configuring and compiling a build folder. Needs debian.sh. CMakeLists.txt sets up ccache so that
# every checkout shares one cache.

BUILD_PACKAGES=(
  g++ cmake ninja-build ccache libssl-dev libyaml-dev nlohmann-json3-dev libboost1.81-dev
  libcli11-dev libfmt-dev zlib1g-dev libarchive-dev libgtest-dev libgmock-dev librapidcheck-dev
  libexpat1-dev libsodium-dev libmimalloc-dev openssh-client
)

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$ROOT/$1
  shift
  need_packages "${BUILD_PACKAGES[@]}"
  if [[ -f $folder/build.ninja ]]; then
    # Configures again only if a source file came or went.
    ninja -C "$folder" --quiet build.ninja >&2
  else
    cmake -G Ninja -S "$ROOT" -B "$folder" --log-level=WARNING "$@" >&2
  fi
}

# compile FOLDER [TARGET...]
compile() {
  local folder=$ROOT/$1
  shift
  ninja -C "$folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" >&2
}
