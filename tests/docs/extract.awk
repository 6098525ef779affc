# Turns a Markdown page into a C++ program: awk -v output=page.cpp -f extract.awk page.md
#
# The ```cpp blocks of a page, in order, form one program. A page uses one of two styles:
#   - one of its blocks defines `int main`; or
#   - blocks directly below the line `<!-- in main -->` are appended to the body of a generated
#     main, and its other blocks stand before that.
# The program links every component, runs in an empty directory with `assert` on, and must exit 0.
# Compiler errors and failed assertions name the page and its line.

function fail(line, problem) {
  print FILENAME ":" line ": error: " problem > "/dev/stderr"
  failed = 1
  exit 1
}

part && /^ *``` *$/ { part = ""; next }

part {
  code[part] = code[part] $0 "\n"
  if (/^ *int main *\(/) own_main = FNR
  next
}

marked && !/^ *```cpp/ { fail(FNR, "a ```cpp block must directly follow <!-- in main -->") }

/^ *```cpp/ {
  part = marked ? "main" : "file"
  opened = FNR
  code[part] = code[part] "#line " (FNR + 1) " \"" FILENAME "\"\n"
}

{ marked = /^ *<!-- in main --> *$/ }

END {
  if (failed) exit 1
  if (part) fail(opened, "this block is never closed")
  if (own_main && "main" in code) fail(own_main, "a page with <!-- in main --> cannot define main")
  printf "#undef NDEBUG\n%s", code["file"] > output
  if ("main" in code) printf "int main() {\n%s}\n", code["main"] > output
}
