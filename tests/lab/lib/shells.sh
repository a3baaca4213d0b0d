# shellcheck shell=bash
# Typing at real interactive shells, on a terminal. Their home is the current folder.

# What makes SHELL complete slipway: the files under PREFIX, found as the shell finds any, or else `slipway completion`.
completion_setup() {
  local shell=$1 prefix=$2
  case $shell${prefix:+ installed} in
    "bash installed") echo 'source /usr/share/bash-completion/bash_completion' ;;
    "zsh installed") echo "fpath=(${prefix@Q}/share/zsh/* \$fpath); autoload -U compinit; compinit -u -D" ;;
    "fish installed") ;;
    bash) echo 'source <(slipway completion bash)' ;;
    zsh) echo 'autoload -U compinit; compinit -u -D; source <(slipway completion zsh)' ;;
    fish) echo 'slipway completion fish | source' ;;
  esac
}

# completed SHELL PREFIX LINE: prints the words that the line has after a press of Tab.
completed() {
  local shell=$1 prefix=$2 home=$PWD/.home start
  rm -rf "$home"
  # Without this folder, fish reads every manual page in the background.
  mkdir -p "$home"/{.config/fish,.local/share/fish/generated_completions}
  case $shell in
    bash) start=.bashrc ;;
    zsh) start=.zshrc ;;
    fish) start=.config/fish/config.fish ;;
  esac
  completion_setup "$shell" "$prefix" >"$home/$start"
  # Ctrl-A and Ctrl-E make the line the arguments of echo.
  printf '%s\t\001echo \005 >~/line; exit\n' "$3" |
    timeout 60 env -i TERM=xterm HOME="$home" SHELL=/bin/sh PATH="${prefix:+$prefix/bin:}$(dirname "$SLIPWAY"):/usr/bin" \
      XDG_DATA_DIRS="${prefix:-$home}/share" script -qec "$shell -i" /dev/null >"$home/screen" ||
    fail "$shell did not end well: $(cat -v "$home/screen")"
  cat "$home/line"
}
