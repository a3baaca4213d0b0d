# shellcheck shell=bash
# Servers for the lab's machines to call. They run in the lab's network, on the bridge's address, until the scenario
# ends. Their files are in the current folder, so a later run of some parts finds them as they were.

source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/image.sh"

FIXTURES=$ROOT/tests/lab/fixtures
REGISTRY=$BRIDGE:5000
OIDC_PROVIDER_VERSION=8.8.1

# serve NAME COMMAND...: its output goes to ./NAME.log.
serve() {
  local name=$1
  shift
  "$SLIPWAY" lab exec -- timeout 2h "$@" >>"$name.log" 2>&1 &
}

unpacked_package() { unpack_debian_packages "$LAB_SUITE" "$1" "$2"; }
# debian_package NAME: the folder where it is unpacked.
debian_package() { cached "package-$1" "$LAB_SUITE" unpacked_package "$1"; }

# With its libraries, since this computer's may be older.
unpack_haproxy() {
  unpack_debian_packages "$2" "$1" haproxy libc6 libcrypt1 libgcc-s1 libjemalloc2 liblua5.4-0 libopentracing1 \
    libopentracing-c-wrapper0t64 libpcre2-8-0 libssl3t64 libstdc++6 libzstd1 zlib1g
}

new_secret() { openssl rand -hex 16; }

# new_certificate NAME COMMON_NAME OPTION...: writes NAME.crt and NAME.key.
new_certificate() {
  local name=$1 subject=$2
  shift 2
  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$name.key"
  openssl req -x509 -config /dev/null -key "$name.key" -out "$name.crt" -days 30 -subj "/CN=$subject" "$@"
}

make_ca() {
  new_certificate "$1" "test $1" -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign
}

# make_leaf NAME CA ALTERNATIVE_NAMES: for a server and a client, whose common name is NAME.
make_leaf() {
  new_certificate "$1" "$1" -CA "$2.crt" -CAkey "$2.key" -addext "subjectAltName=$3" \
    -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth
}

# The registry reads the new one at once. Its user is `puller`.
new_registry_password() {
  new_secret >registry-password
  perl -e 'print "puller:", crypt($ARGV[0], q($2b$04$slipwayslipwayslipwayu)), "\n"' "$(<registry-password)" >htpasswd
}

registry_curl() { lab_curl --fail --cacert ca.crt --user "puller:$(<registry-password)" "$@"; }

# Needs ./servers.crt, from ./ca.crt, and a password.
start_registry() {
  local package
  package=$(debian_package docker-registry)
  cat >registry.yaml <<YAML
version: 0.1
storage: {filesystem: {rootdirectory: registry}}
auth: {htpasswd: {realm: lab, path: htpasswd}}
http: {addr: "$REGISTRY", secret: lab, tls: {certificate: servers.crt, key: servers.key}}
YAML
  serve registry "$package/usr/bin/docker-registry" serve registry.yaml
  wait_for 30 registry_curl "https://$REGISTRY/v2/"
}

# push_image ARCHIVE REPOSITORY TAG
push_image() {
  local api=https://$REGISTRY/v2/$2 layout manifest digest location
  layout=$(mktemp -d -p .)
  tar -xf "$1" -C "$layout"
  manifest=$layout/blobs/$(jq -r '.manifests[0].digest | sub(":"; "/")' "$layout/index.json")
  for digest in $(jq -r '.config.digest, .layers[].digest' "$manifest"); do
    location=$(registry_curl -X POST -w '%header{location}' "$api/blobs/uploads/")
    registry_curl -H 'Content-Type: application/octet-stream' -T "$layout/blobs/${digest/://}" "$location&digest=$digest"
  done
  registry_curl -H "Content-Type: $(jq -r .mediaType "$manifest")" -T "$manifest" "$api/manifests/$3"
  rm -r "$layout"
}

program_image_recipe() {
  local out=$1 program=$2 libc=$3
  add_program rootfs "$program" "/usr/local/bin/${program##*/}" "$libc"
  install -d -m 1777 rootfs/tmp
  make_image "$out/image.tar" rootfs '{"Env":["PATH=/usr/local/bin"]}' "slipway.test/${program##*/}:latest"
}

# program_image NAME: the path of an image archive that has this program of the artifact folder on its PATH.
program_image() {
  local program libc folder
  program=$(artifact "$1")
  libc=$(debian_package libc6)
  folder=$(cached "image-$1" "$(declare -f make_image add_program)" program_image_recipe "$program" "$libc")
  echo "$folder/image.tar"
}

# make_packages NAME...: a flat apt repository in ./packages. Each package holds the file /usr/share/NAME/hello.
make_packages() {
  local name
  mkdir -p packages
  for name; do
    mkdir -p "$name/DEBIAN" "$name/usr/share/$name"
    echo "hello from $name" >"$name/usr/share/$name/hello"
    printf '%s\n' "Package: $name" 'Version: 1.0' 'Architecture: all' 'Maintainer: Slipway <lab@slipway.test>' \
      'Description: a package to test with' >"$name/DEBIAN/control"
    dpkg-deb --root-owner-group -Zgzip --build "$name" "packages/$name.deb" >&2
    cat "$name/DEBIAN/control"
    printf '%s\n' "Filename: $name.deb" "Size: $(stat -c %s "packages/$name.deb")" \
      "SHA256: $(sha256sum <"packages/$name.deb" | cut -d' ' -f1)" ''
    rm -r "$name"
  done >packages/Packages
}

npm_package_recipe() { npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel=error "$2"; }

# npm_package NAME@VERSION: the prefix that it is installed under.
npm_package() {
  command -v npm >/dev/null || need_packages nodejs npm
  local name=${1%@*}
  cached "${name##*/}" "" npm_package_recipe "$1"
}

# The proxy, the audit webhook and two OIDC providers: see fixtures/servers.mjs.
start_node_servers() {
  local modules
  modules=$(npm_package "oidc-provider@$OIDC_PROVIDER_VERSION")
  [[ -f oidc.key ]] || openssl genpkey -quiet -algorithm RSA -out oidc.key
  serve servers node "$FIXTURES/servers.mjs" "$BRIDGE" "$modules"
  wait_for 60 lab_curl --fail --cacert ca.crt "https://$BRIDGE:9444/jwks"
}

# id_token ISSUER CLIENT USER [SCOPE+SCOPE...]: logs in as a browser would, by the authorization code flow with PKCE.
id_token() {
  local issuer=$1 client=$2 user=$3 callback=http://127.0.0.1/callback verifier challenge url form
  local browser=(lab_curl --fail-with-body --cacert ca.crt --connect-to "::$BRIDGE:" -b cookies -c cookies)
  rm -f cookies
  verifier=$(new_secret)$(new_secret)
  challenge=$(printf %s "$verifier" | openssl dgst -sha256 -binary | basenc --base64url | tr -d =)
  url="$issuer/auth?client_id=$client&response_type=code&scope=${4:-openid+profile}&redirect_uri=$callback"
  url+="&code_challenge=$challenge&code_challenge_method=S256"
  for form in "" "prompt=login&login=$user&password=any" "" prompt=consent ""; do
    url=$("${browser[@]}" -o page -w '%{redirect_url}' ${form:+-d "$form"} "$url")
  done
  [[ $url =~ [?\&]code=([^\&]+) ]] || fail "the login ended at '$url': $(cat page)"
  "${browser[@]}" -d "grant_type=authorization_code&client_id=$client&code=${BASH_REMATCH[1]}" \
    -d "redirect_uri=$callback&code_verifier=$verifier" "$issuer/token" | jq -er .id_token
}
