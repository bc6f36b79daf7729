# Interactive shells only
case $- in
    *i*) ;;
      *) return;;
esac

# History
HISTCONTROL=ignoreboth
HISTSIZE=1000
HISTFILESIZE=2000
shopt -s histappend

# Aliases
alias ll='ls -alF'
alias cp='cp -i'
alias rm='rm -i'
alias gs='git status'

export EDITOR=nano
export PATH="$HOME/bin:$PATH"
