#!/bin/sh
# Draws the benchmark's JSON as an SVG: bench/chart.sh build/bench.json >docs/performance.svg
set -eu
awk -F'"' '
/"table"/ {
    ours = $11; theirs = $17
    gsub(/[^0-9.e+-]/, "", ours); gsub(/[^0-9.e+-]/, "", theirs)
    if (!($4 in rows)) { order[++count] = $4; peer[$4] = $14 }
    rows[$4]++; logs[$4] += log(ours / theirs)
}
END {
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">\n", 24 * count + 40
    print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    print "<text x=\"10\" y=\"18\">Time as a ratio to the peer (geometric mean; shorter is better; bars are cut at 1.2)</text>"
    for (i = 1; i <= count; i++) {
        ratio = exp(logs[order[i]] / rows[order[i]]); y = 24 * i + 8
        width = 350 * (ratio > 1.2 ? 1.2 : ratio)
        printf "<text x=\"250\" y=\"%d\" text-anchor=\"end\">%s / %s</text>\n", y + 13, order[i], peer[order[i]]
        printf "<rect x=\"260\" y=\"%d\" width=\"%.0f\" height=\"17\" fill=\"#4a7fb5\"/>\n", y, width
        printf "<text x=\"%.0f\" y=\"%d\">%.3g</text>\n", 266 + width, y + 13, ratio
    }
    printf "<path d=\"M610 28V%d\" stroke=\"#888\" stroke-dasharray=\"3\"/>\n</svg>\n", 24 * count + 32
}' "$1"
