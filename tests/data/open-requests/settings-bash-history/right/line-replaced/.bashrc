# Interactive shells only
case $- in
    *i*) ;;
      *) return;;
esac

# History
HISTCONTROL=ignoreboth
HISTSIZE=50000
HISTFILESIZE=50000
shopt -s histappend

# Aliases
alias ll='ls -alF'
alias cp='cp -i'
alias gl='git log --oneline'
alias gs='git status'

export EDITOR=nano
export PATH="$HOME/bin:$PATH"
