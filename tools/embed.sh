#!/bin/sh
# Prints a text file as C string literals, one for each line.
set -eu
sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&",/' "$1"
