; ModuleID = 'tests/kernels/names.cu'
source_filename = "tests/kernels/names.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

$_Z8constantILi4EEvPi = comdat any

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly
define dso_local void @_ZN4blas5scaleEPi(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !13 {
entry:
  store i32 1, ptr %out, align 4, !dbg !16, !tbaa !17
  ret void, !dbg !21
}

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly
define dso_local void @_ZN4blas6uniqueEPi(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !22 {
entry:
  store i32 2, ptr %out, align 4, !dbg !23, !tbaa !17
  ret void, !dbg !24
}

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly
define dso_local void @_ZN5image5scaleEPi(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !25 {
entry:
  store i32 3, ptr %out, align 4, !dbg !26, !tbaa !17
  ret void, !dbg !27
}

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly
define dso_local void @_Z8constantILi4EEvPi(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 comdat !dbg !28 {
entry:
  store i32 4, ptr %out, align 4, !dbg !29, !tbaa !17
  ret void, !dbg !30
}

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly
define dso_local void @_Z6twin_aPi(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !31 {
entry:
  store i32 5, ptr %out, align 4, !dbg !32, !tbaa !17
  ret void, !dbg !33
}

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly
define dso_local void @_Z6twin_bPi(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !34 {
entry:
  store i32 5, ptr %out, align 4, !dbg !35, !tbaa !17
  ret void, !dbg !36
}

attributes #0 = { argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2, !3, !4, !5, !6, !7}
!llvm.module.flags = !{!8, !9, !10, !11, !12}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tests/kernels/names.cu", directory: ".")
!2 = !{ptr @_ZN4blas5scaleEPi, !"kernel", i32 1}
!3 = !{ptr @_ZN4blas6uniqueEPi, !"kernel", i32 1}
!4 = !{ptr @_ZN5image5scaleEPi, !"kernel", i32 1}
!5 = !{ptr @_Z8constantILi4EEvPi, !"kernel", i32 1}
!6 = !{ptr @_Z6twin_aPi, !"kernel", i32 1}
!7 = !{ptr @_Z6twin_bPi, !"kernel", i32 1}
!8 = !{i32 7, !"Dwarf Version", i32 2}
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = !{i32 1, !"wchar_size", i32 4}
!11 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!12 = !{i32 7, !"frame-pointer", i32 2}
!13 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 4, type: !14, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!14 = !DISubroutineType(types: !15)
!15 = !{}
!16 = !DILocation(line: 4, column: 40, scope: !13)
!17 = !{!18, !18, i64 0}
!18 = !{!"int", !19, i64 0}
!19 = !{!"omnipotent char", !20, i64 0}
!20 = !{!"Simple C++ TBAA"}
!21 = !DILocation(line: 4, column: 45, scope: !13)
!22 = distinct !DISubprogram(name: "unique", scope: !1, file: !1, line: 5, type: !14, scopeLine: 5, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!23 = !DILocation(line: 5, column: 41, scope: !22)
!24 = !DILocation(line: 5, column: 46, scope: !22)
!25 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 9, type: !14, scopeLine: 9, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!26 = !DILocation(line: 9, column: 40, scope: !25)
!27 = !DILocation(line: 9, column: 45, scope: !25)
!28 = distinct !DISubprogram(name: "constant<4>", scope: !1, file: !1, line: 12, type: !14, scopeLine: 12, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!29 = !DILocation(line: 12, column: 64, scope: !28)
!30 = !DILocation(line: 12, column: 73, scope: !28)
!31 = distinct !DISubprogram(name: "twin_a", scope: !1, file: !1, line: 15, type: !14, scopeLine: 15, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!32 = !DILocation(line: 15, column: 41, scope: !31)
!33 = !DILocation(line: 15, column: 46, scope: !31)
!34 = distinct !DISubprogram(name: "twin_b", scope: !1, file: !1, line: 16, type: !14, scopeLine: 16, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!35 = !DILocation(line: 16, column: 41, scope: !34)
!36 = !DILocation(line: 16, column: 46, scope: !34)
