; ModuleID = 'tests/kernels/undefined.cu'
source_filename = "tests/kernels/undefined.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local noundef i32 @_Z5inneri(i32 noundef %x) local_unnamed_addr #0 !dbg !8 {
entry:
  %call = tail call noundef i32 @_Z7missingi(i32 noundef %x) #4, !dbg !11
  %add = add nsw i32 %call, 1, !dbg !12
  ret i32 %add, !dbg !13
}

; Function Attrs: convergent nounwind
declare dso_local noundef i32 @_Z7missingi(i32 noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nounwind
define dso_local noundef i32 @_Z5outeri(i32 noundef %x) local_unnamed_addr #2 !dbg !14 {
entry:
  %call = tail call noundef i32 @_Z5inneri(i32 noundef %x) #4, !dbg !15
  %mul = shl nsw i32 %call, 1, !dbg !16
  ret i32 %mul, !dbg !17
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z6kernelPi(ptr nocapture noundef %out) local_unnamed_addr #3 !dbg !18 {
entry:
  %arrayidx = getelementptr inbounds i32, ptr %out, i64 1, !dbg !19
  %0 = load i32, ptr %arrayidx, align 4, !dbg !19, !tbaa !20
  %call.i = tail call noundef i32 @_Z5inneri(i32 noundef %0) #4, !dbg !24
  %mul.i = shl nsw i32 %call.i, 1, !dbg !26
  %call1 = tail call noundef i32 @_Z12also_missingi(i32 noundef 2) #4, !dbg !27
  %add = add nsw i32 %mul.i, %call1, !dbg !28
  store i32 %add, ptr %out, align 4, !dbg !29, !tbaa !20
  ret void, !dbg !30
}

; Function Attrs: convergent nounwind
declare dso_local noundef i32 @_Z12also_missingi(i32 noundef) local_unnamed_addr #1

attributes #0 = { convergent mustprogress noinline nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #1 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #2 = { convergent mustprogress nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #3 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #4 = { convergent nounwind }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2}
!llvm.module.flags = !{!3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tests/kernels/undefined.cu", directory: ".")
!2 = !{ptr @_Z6kernelPi, !"kernel", i32 1}
!3 = !{i32 7, !"Dwarf Version", i32 2}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 1, !"wchar_size", i32 4}
!6 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!7 = !{i32 7, !"frame-pointer", i32 2}
!8 = distinct !DISubprogram(name: "inner", scope: !1, file: !1, line: 6, type: !9, scopeLine: 6, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!9 = !DISubroutineType(types: !10)
!10 = !{}
!11 = !DILocation(line: 6, column: 51, scope: !8)
!12 = !DILocation(line: 6, column: 62, scope: !8)
!13 = !DILocation(line: 6, column: 44, scope: !8)
!14 = distinct !DISubprogram(name: "outer", scope: !1, file: !1, line: 8, type: !9, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!15 = !DILocation(line: 8, column: 38, scope: !14)
!16 = !DILocation(line: 8, column: 47, scope: !14)
!17 = !DILocation(line: 8, column: 31, scope: !14)
!18 = distinct !DISubprogram(name: "kernel", scope: !1, file: !1, line: 10, type: !9, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!19 = !DILocation(line: 10, column: 51, scope: !18)
!20 = !{!21, !21, i64 0}
!21 = !{!"int", !22, i64 0}
!22 = !{!"omnipotent char", !23, i64 0}
!23 = !{!"Simple C++ TBAA"}
!24 = !DILocation(line: 8, column: 38, scope: !14, inlinedAt: !25)
!25 = distinct !DILocation(line: 10, column: 45, scope: !18)
!26 = !DILocation(line: 8, column: 47, scope: !14, inlinedAt: !25)
!27 = !DILocation(line: 10, column: 61, scope: !18)
!28 = !DILocation(line: 10, column: 59, scope: !18)
!29 = !DILocation(line: 10, column: 43, scope: !18)
!30 = !DILocation(line: 10, column: 78, scope: !18)
