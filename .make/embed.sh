#!/bin/sh
# usage: embed.sh HEADER FUNCTION FOLDER FILE...
# Prints a C++ source in which FUNCTION returns each FILE's text by its path below FOLDER.
set -eu
header=$1 function=$2 folder=$3
shift 3

printf '#include "%s"\n\n' "$header"
printf 'const std::map<std::string_view, std::string_view>& vkdrift::%s() {\n' "$function"
printf '  static const std::map<std::string_view, std::string_view> files{\n'
for file in "$@"; do
  printf '{"%s", R"embedded(' "${file#"$folder"/}"
  cat "$file"
  printf ')embedded"},\n'
done
printf '  };\n  return files;\n}\n'
