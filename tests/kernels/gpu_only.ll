; ModuleID = 'tests/kernels/gpu_only.cu'
source_filename = "tests/kernels/gpu_only.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z8gpu_onlyPi(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !8 {
entry:
  %0 = tail call i32 asm "mov.u32 $0, %smid;", "=r"() #2, !dbg !11, !srcloc !12
  store i32 %0, ptr %out, align 4, !dbg !11, !tbaa !13
  tail call void @llvm.nvvm.cp.async.wait.all(), !dbg !17
  ret void, !dbg !18
}

; Function Attrs: nounwind
declare void @llvm.nvvm.cp.async.wait.all() #1

attributes #0 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #1 = { nounwind }
attributes #2 = { convergent nounwind readnone }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2}
!llvm.module.flags = !{!3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tests/kernels/gpu_only.cu", directory: ".")
!2 = !{ptr @_Z8gpu_onlyPi, !"kernel", i32 1}
!3 = !{i32 7, !"Dwarf Version", i32 2}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 1, !"wchar_size", i32 4}
!6 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!7 = !{i32 7, !"frame-pointer", i32 2}
!8 = distinct !DISubprogram(name: "gpu_only", scope: !1, file: !1, line: 2, type: !9, scopeLine: 2, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!9 = !DISubroutineType(types: !10)
!10 = !{}
!11 = !DILocation(line: 3, column: 5, scope: !8)
!12 = !{i64 72}
!13 = !{!14, !14, i64 0}
!14 = !{!"int", !15, i64 0}
!15 = !{!"omnipotent char", !16, i64 0}
!16 = !{!"Simple C++ TBAA"}
!17 = !DILocation(line: 4, column: 5, scope: !8)
!18 = !DILocation(line: 5, column: 1, scope: !8)
