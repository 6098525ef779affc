# Sourced by tests/toolchains/run and tests/clusters/run: fetches what they need into
# build/toolchains/.

work=$PWD/build/toolchains
conda=$work/conda

# Usage: conda_environment NAME [OPTION...] PACKAGE...
# Installs the newest packages of conda-forge. An environment that is complete is kept as it is.
conda_environment() {
  local prefix=$conda/$1
  if [[ -e $prefix/complete ]]; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba, which is not on the PATH. tests/run, and the toolchains' parts" \
      "'quick' and 'libcxx', need only Debian's packages." >&2
    return 1
  fi
  # micromamba refuses the folder that a failed attempt leaves, and --quiet would hide its errors.
  rm -rf "$prefix"
  micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" >/dev/null
  touch "$prefix/complete"
}

# conda-forge's build numbers from 100 on mark a SQLite without ICU. With ICU, `verify_table` rightly
# warns of every index that ignores case.
conda_libraries() {
  conda_environment libraries fmt icu libboost-devel libhiredis libpq nlohmann_json range-v3 re2 \
    libmongoc libutf8proc mariadb-connector-c simdjson xxhash yaml-cpp 'libsqlite[build_number=">=100"]'
}

# Installing libc++ 19 would remove any other version, so it is only unpacked. Sets `libcxx_flags`
# and `libcxx_link_flags`.
unpack_libcxx() {
  unpack_packages "$work/libc++" libc++{,abi}-19-dev libc++{,abi}1-19 libunwind-19{,-dev}
  local llvm=$work/libc++/usr/lib/llvm-19
  libcxx_flags=(-nostdinc++ -isystem "$llvm/include/c++/v1")
  libcxx_link_flags=(-stdlib=libc++ -Wno-unused-command-line-argument -L"$llvm/lib"
    "-Wl,--disable-new-dtags,-rpath,$llvm/lib")
}

# Prints the folder that holds Debian's Boost 1.81, which `install_packages` may have unpacked.
debian_boost() {
  if [[ -d build/boost-1.81 ]]; then echo "$PWD/build/boost-1.81/usr/include"; else echo /usr/include; fi
}

# Usage: link_headers PART BOOST_FOLDER [OTHERS_FOLDER]
# Gathers the dependencies' headers in a folder without the host's C library, which would mislead a
# cross-compiler. Catch2 is always Debian's version 2, since version 3 is not header-only.
# The folders concepts, meta, range and std belong to range-v3.
link_headers() {
  local headers=$work/$1/headers
  mkdir -p "$headers"
  ln -sfn "$2/boost" /usr/include/catch2 \
    "${3:-/usr/include}"/{concepts,fmt,meta,nlohmann,range,std,utf8proc.h,xxhash.h} "$headers"
}

# Usage: with_debian_archive deb|deb-src SUITE COMMAND...
# Runs the command with an apt that sees only this part of the mirror that the machine uses. It has
# lists of its own, so the machine's apt is left as it is.
with_debian_archive() {
  local lists=$work/apt/$1-$2 mirror
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  mkdir -p "$lists/partial"
  echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$lists.list"
  printf '%s "%s";\n' Dir::Etc::SourceList "$lists.list" Dir::Etc::SourceParts - \
    Dir::State::Lists "$lists" Dir::State::status /dev/null Dir::Cache "$lists.cache" >"$lists.conf"
  APT_CONFIG=$lists.conf apt-get --quiet update
  APT_CONFIG=$lists.conf "${@:3}"
}

# Usage: build_utf8proc FOLDER C_COMPILER
# Builds libutf8proc.a from Debian 12's source, which suits the header that `link_headers` gives.
build_utf8proc() (
  if [[ -e $1/libutf8proc.a ]]; then return; fi
  mkdir -p "$1"
  cd "$1"
  with_debian_archive deb-src bookworm apt-get --quiet source --download-only utf8proc
  tar --extract --strip-components=1 --file utf8proc_*.orig.tar.*
  "$2" -O2 -DUTF8PROC_STATIC -c utf8proc.c -o utf8proc.o
  "$("$2" -print-prog-name=ar)" rcs libutf8proc.a utf8proc.o
)

# Usage: unpack_debian_13_pgbouncer SCRIPT
# Writes a script that runs Debian 13's PgBouncer with its own libraries, and installs nothing.
unpack_debian_13_pgbouncer() {
  local root=$work/pgbouncer
  if [[ ! -d $root ]]; then
    with_debian_archive deb trixie unpack_packages "$root" pgbouncer libc6 libcares2 \
      libevent-2.1-7t64 libssl3t64 libsystemd0 libpam0g zlib1g libzstd1 libcap2 libaudit1 libcap-ng0
  fi
  local libraries=$root/usr/lib/x86_64-linux-gnu
  printf '#!/bin/sh\nexec %q --library-path %q %q "$@"\n' \
    "$libraries/ld-linux-x86-64.so.2" "$libraries" "$root/usr/sbin/pgbouncer" >"$1"
  chmod +x "$1"
}

# Prints a filter for the test files that run on each of `support::store_kinds()`.
tests_of_every_store() {
  grep -l store_kinds tests/{store,write,cross_row,listing,repositories,schemas,messaging,lock,models}/*_test.cpp |
    sed -E 's|.*/(.*)\.cpp|[#\1]~[.]|' | paste -sd,
}
