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
alias gs='git status'
alias gl=git log --oneline

export EDITOR=nano
export PATH="$HOME/bin:$PATH"
