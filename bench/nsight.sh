#!/bin/bash
# Prints global requests, their sectors and bank conflicts for each kernel of nsight.cu: first as
# `gpujit run --profile` counts them, then as Nsight Compute measures nvcc's code on a GPU.
set -eu
cd "$(dirname "$0")/.."
nvcc -arch=native bench/nsight.cu -o build/nsight
global=pipe_lsu_mem_global_op
metrics=$(echo l1tex__t_{requests,sectors}_${global}_{ld,st}.sum memory_l1_wavefronts_shared{,_ideal} | tr ' ' ,)
ncu --clock-control none --csv --print-units base --metrics "$metrics" build/nsight | tr -d '"' >build/nsight.csv
sed -n 's/^KERNEL(\(\w*\)).*/\1/p' bench/nsight.cu | while read -r kernel; do
    build/gpujit run bench/nsight.cu --profile --kernel "$kernel" zeros:262144 zeros:262144 --grid 8,8 --block 32,8 |
        awk -v name="$kernel" '/global requests/ { printf "%-18s %8d %8d %8d  ", name, $1, $5, $11 }'
    grep ",$kernel," build/nsight.csv | sed 's/\([0-9]\),\([0-9][0-9][0-9]\)/\1\2/g; s/\([0-9]\),\([0-9][0-9][0-9]\)/\1\2/g' |
        awk -F, '/t_requests/ { r += $NF } /t_sectors/ { s += $NF } /wavefronts/ { c += /ideal/ ? -$NF : $NF }
                 END { printf "%8d %8d %8d\n", r, s, c }'
done
