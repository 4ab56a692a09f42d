; ModuleID = 'tests/kernels/failing.cu'
source_filename = "tests/kernels/failing.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@.str = private unnamed_addr constant [15 x i8] c"value % 2 == 0\00", align 1
@.str1 = private unnamed_addr constant [25 x i8] c"tests/kernels/failing.cu\00", align 1
@__func__._Z12checked_halfi = private unnamed_addr constant [13 x i8] c"checked_half\00", align 1
@.str2 = private unnamed_addr constant [13 x i8] c"depth != bad\00", align 1
@__func__._Z7descendii = private unnamed_addr constant [8 x i8] c"descend\00", align 1

; Function Attrs: convergent mustprogress nounwind
define dso_local noundef i32 @_Z12checked_halfi(i32 noundef %value) local_unnamed_addr #0 !dbg !12 {
entry:
  %0 = and i32 %value, 1, !dbg !15
  %cmp = icmp eq i32 %0, 0, !dbg !15
  br i1 %cmp, label %cond.end, label %cond.false, !dbg !15

cond.false:                                       ; preds = %entry
  tail call void @__assertfail(ptr noundef nonnull @.str, ptr noundef nonnull @.str1, i32 noundef 6, ptr noundef nonnull @__func__._Z12checked_halfi, i64 noundef 1) #10, !dbg !15
  unreachable, !dbg !15

cond.end:                                         ; preds = %entry
  %div = sdiv i32 %value, 2, !dbg !16
  ret i32 %div, !dbg !17
}

; Function Attrs: convergent noreturn nounwind
declare dso_local void @__assertfail(ptr noundef, ptr noundef, i32 noundef, ptr noundef, i64 noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nounwind
define dso_local noundef i32 @_Z7quarteri(i32 noundef %value) local_unnamed_addr #0 !dbg !18 {
entry:
  %0 = and i32 %value, 1, !dbg !19
  %cmp.i = icmp eq i32 %0, 0, !dbg !19
  br i1 %cmp.i, label %_Z12checked_halfi.exit, label %cond.false.i, !dbg !19

cond.false.i:                                     ; preds = %entry
  tail call void @__assertfail(ptr noundef nonnull @.str, ptr noundef nonnull @.str1, i32 noundef 6, ptr noundef nonnull @__func__._Z12checked_halfi, i64 noundef 1) #10, !dbg !19
  unreachable, !dbg !19

_Z12checked_halfi.exit:                           ; preds = %entry
  %div.i = sdiv i32 %value, 2, !dbg !21
  %1 = and i32 %div.i, 1, !dbg !22
  %cmp.i2 = icmp eq i32 %1, 0, !dbg !22
  br i1 %cmp.i2, label %_Z12checked_halfi.exit5, label %cond.false.i3, !dbg !22

cond.false.i3:                                    ; preds = %_Z12checked_halfi.exit
  tail call void @__assertfail(ptr noundef nonnull @.str, ptr noundef nonnull @.str1, i32 noundef 6, ptr noundef nonnull @__func__._Z12checked_halfi, i64 noundef 1) #10, !dbg !22
  unreachable, !dbg !22

_Z12checked_halfi.exit5:                          ; preds = %_Z12checked_halfi.exit
  %div.i4 = sdiv i32 %value, 4, !dbg !24
  ret i32 %div.i4, !dbg !25
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z8quartersPKiPi(ptr nocapture noundef readonly %in, ptr nocapture noundef writeonly %out) local_unnamed_addr #2 !dbg !26 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y(), !dbg !27
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x(), !dbg !31
  %mul = mul i32 %0, %1, !dbg !34
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !35
  %add = add i32 %mul, %2, !dbg !38
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !39
  %mul4 = mul i32 %add, %3, !dbg !42
  %4 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !43
  %add6 = add i32 %mul4, %4, !dbg !46
  %idxprom = sext i32 %add6 to i64, !dbg !47
  %arrayidx = getelementptr inbounds i32, ptr %in, i64 %idxprom, !dbg !47
  %5 = load i32, ptr %arrayidx, align 4, !dbg !47, !tbaa !48
  %6 = and i32 %5, 1, !dbg !52
  %cmp.i.i = icmp eq i32 %6, 0, !dbg !52
  br i1 %cmp.i.i, label %_Z12checked_halfi.exit.i, label %cond.false.i.i, !dbg !52

cond.false.i.i:                                   ; preds = %entry
  tail call void @__assertfail(ptr noundef nonnull @.str, ptr noundef nonnull @.str1, i32 noundef 6, ptr noundef nonnull @__func__._Z12checked_halfi, i64 noundef 1) #10, !dbg !52
  unreachable, !dbg !52

_Z12checked_halfi.exit.i:                         ; preds = %entry
  %div.i.i = sdiv i32 %5, 2, !dbg !55
  %7 = and i32 %div.i.i, 1, !dbg !56
  %cmp.i2.i = icmp eq i32 %7, 0, !dbg !56
  br i1 %cmp.i2.i, label %_Z7quarteri.exit, label %cond.false.i3.i, !dbg !56

cond.false.i3.i:                                  ; preds = %_Z12checked_halfi.exit.i
  tail call void @__assertfail(ptr noundef nonnull @.str, ptr noundef nonnull @.str1, i32 noundef 6, ptr noundef nonnull @__func__._Z12checked_halfi, i64 noundef 1) #10, !dbg !56
  unreachable, !dbg !56

_Z7quarteri.exit:                                 ; preds = %_Z12checked_halfi.exit.i
  %div.i4.i = sdiv i32 %5, 4, !dbg !58
  %arrayidx9 = getelementptr inbounds i32, ptr %out, i64 %idxprom, !dbg !59
  store i32 %div.i4.i, ptr %arrayidx9, align 4, !dbg !60, !tbaa !48
  ret void, !dbg !61
}

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local noundef i32 @_Z7descendii(i32 noundef %depth, i32 noundef %bad) local_unnamed_addr #3 !dbg !62 {
entry:
  %cmp.not = icmp eq i32 %depth, %bad, !dbg !63
  br i1 %cmp.not, label %cond.false, label %cond.end, !dbg !63

cond.false:                                       ; preds = %entry
  tail call void @__assertfail(ptr noundef nonnull @.str2, ptr noundef nonnull @.str1, i32 noundef 18, ptr noundef nonnull @__func__._Z7descendii, i64 noundef 1) #10, !dbg !63
  unreachable, !dbg !63

cond.end:                                         ; preds = %entry
  %tobool.not = icmp eq i32 %depth, 0, !dbg !64
  br i1 %tobool.not, label %common.ret8, label %cond.true1, !dbg !64

common.ret8:                                      ; preds = %cond.end, %cond.true1
  %common.ret8.op = phi i32 [ %xor, %cond.true1 ], [ 1, %cond.end ]
  ret i32 %common.ret8.op, !dbg !65

cond.true1:                                       ; preds = %cond.end
  %sub = add nsw i32 %depth, -1, !dbg !66
  %call = tail call noundef i32 @_Z7descendii(i32 noundef %sub, i32 noundef %bad) #11, !dbg !67
  %mul = mul nsw i32 %call, 3, !dbg !68
  %xor = xor i32 %mul, %depth, !dbg !69
  br label %common.ret8
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z9recursivePiii(ptr nocapture noundef writeonly %out, i32 noundef %depth, i32 noundef %bad) local_unnamed_addr #2 !dbg !70 {
entry:
  %call = tail call noundef i32 @_Z7descendii(i32 noundef %depth, i32 noundef %bad) #11, !dbg !71
  store i32 %call, ptr %out, align 4, !dbg !72, !tbaa !48
  ret void, !dbg !73
}

; Function Attrs: mustprogress norecurse nounwind
define dso_local void @_Z13square_unlessPiii(ptr nocapture noundef writeonly %out, i32 noundef %value, i32 noundef %bad) local_unnamed_addr #4 !dbg !74 {
entry:
  %cmp = icmp eq i32 %value, %bad, !dbg !75
  br i1 %cmp, label %if.then, label %if.end, !dbg !76

if.then:                                          ; preds = %entry
  tail call void @llvm.trap(), !dbg !77
  unreachable, !dbg !77

if.end:                                           ; preds = %entry
  %mul = mul nsw i32 %value, %value, !dbg !78
  store i32 %mul, ptr %out, align 4, !dbg !79, !tbaa !48
  ret void, !dbg !80
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z15half_at_barrierPi(ptr nocapture noundef writeonly %out) local_unnamed_addr #2 !dbg !81 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !82
  %rem = and i32 %0, 1, !dbg !84
  %tobool.not = icmp eq i32 %rem, 0, !dbg !85
  br i1 %tobool.not, label %if.end, label %if.then, !dbg !85

if.then:                                          ; preds = %entry
  tail call void @llvm.trap(), !dbg !86
  unreachable, !dbg !86

if.end:                                           ; preds = %entry
  tail call void @llvm.nvvm.barrier0(), !dbg !87
  %idxprom = zext i32 %0 to i64, !dbg !88
  %arrayidx = getelementptr inbounds i32, ptr %out, i64 %idxprom, !dbg !88
  store i32 1, ptr %arrayidx, align 4, !dbg !89, !tbaa !48
  ret void, !dbg !90
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier0() #5

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z8allocatePlm(ptr nocapture noundef writeonly %out, i64 noundef %bytes) local_unnamed_addr #2 !dbg !91 {
entry:
  %call = tail call ptr @gpu_malloc(i64 noundef %bytes) #11, !dbg !92
  store i64 7, ptr %call, align 8, !dbg !93, !tbaa !94
  %0 = load volatile i64, ptr %call, align 8, !dbg !96, !tbaa !94
  store i64 %0, ptr %out, align 8, !dbg !97, !tbaa !94
  tail call void @free(ptr noundef %call) #11, !dbg !98
  ret void, !dbg !99
}

; Function Attrs: convergent nounwind
declare dso_local ptr @gpu_malloc(i64 noundef) local_unnamed_addr #6

; Function Attrs: convergent inaccessiblemem_or_argmemonly mustprogress nounwind willreturn allockind("free")
declare dso_local void @free(ptr allocptr nocapture noundef) local_unnamed_addr #7

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.y() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #8

; Function Attrs: cold noreturn nounwind
declare void @llvm.trap() #9

attributes #0 = { convergent mustprogress nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #1 = { convergent noreturn nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #2 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #3 = { convergent mustprogress noinline nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #4 = { mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #5 = { convergent nocallback nounwind }
attributes #6 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #7 = { convergent inaccessiblemem_or_argmemonly mustprogress nounwind willreturn allockind("free") "alloc-family"="malloc" "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #8 = { mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #9 = { cold noreturn nounwind }
attributes #10 = { convergent noreturn nounwind }
attributes #11 = { convergent nounwind }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2, !3, !4, !5, !6}
!llvm.module.flags = !{!7, !8, !9, !10, !11}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tests/kernels/failing.cu", directory: ".")
!2 = !{ptr @_Z8quartersPKiPi, !"kernel", i32 1}
!3 = !{ptr @_Z9recursivePiii, !"kernel", i32 1}
!4 = !{ptr @_Z13square_unlessPiii, !"kernel", i32 1}
!5 = !{ptr @_Z15half_at_barrierPi, !"kernel", i32 1}
!6 = !{ptr @_Z8allocatePlm, !"kernel", i32 1}
!7 = !{i32 7, !"Dwarf Version", i32 2}
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = !{i32 1, !"wchar_size", i32 4}
!10 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!11 = !{i32 7, !"frame-pointer", i32 2}
!12 = distinct !DISubprogram(name: "checked_half", scope: !1, file: !1, line: 5, type: !13, scopeLine: 5, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !DILocation(line: 6, column: 5, scope: !12)
!16 = !DILocation(line: 7, column: 18, scope: !12)
!17 = !DILocation(line: 7, column: 5, scope: !12)
!18 = distinct !DISubprogram(name: "quarter", scope: !1, file: !1, line: 10, type: !13, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!19 = !DILocation(line: 6, column: 5, scope: !12, inlinedAt: !20)
!20 = distinct !DILocation(line: 10, column: 57, scope: !18)
!21 = !DILocation(line: 7, column: 18, scope: !12, inlinedAt: !20)
!22 = !DILocation(line: 6, column: 5, scope: !12, inlinedAt: !23)
!23 = distinct !DILocation(line: 10, column: 44, scope: !18)
!24 = !DILocation(line: 7, column: 18, scope: !12, inlinedAt: !23)
!25 = !DILocation(line: 10, column: 37, scope: !18)
!26 = distinct !DISubprogram(name: "quarters", scope: !1, file: !1, line: 12, type: !13, scopeLine: 12, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!27 = !DILocation(line: 67, column: 3, scope: !28, inlinedAt: !30)
!28 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !29, file: !29, line: 67, type: !13, scopeLine: 67, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!29 = !DIFile(filename: "clang/include/__clang_cuda_builtin_vars.h", directory: "")
!30 = distinct !DILocation(line: 13, column: 14, scope: !26)
!31 = !DILocation(line: 92, column: 3, scope: !32, inlinedAt: !33)
!32 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !29, file: !29, line: 92, type: !13, scopeLine: 92, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!33 = distinct !DILocation(line: 13, column: 27, scope: !26)
!34 = !DILocation(line: 13, column: 25, scope: !26)
!35 = !DILocation(line: 66, column: 3, scope: !36, inlinedAt: !37)
!36 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !29, file: !29, line: 66, type: !13, scopeLine: 66, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!37 = distinct !DILocation(line: 13, column: 39, scope: !26)
!38 = !DILocation(line: 13, column: 37, scope: !26)
!39 = !DILocation(line: 79, column: 3, scope: !40, inlinedAt: !41)
!40 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !29, file: !29, line: 79, type: !13, scopeLine: 79, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!41 = distinct !DILocation(line: 13, column: 53, scope: !26)
!42 = !DILocation(line: 13, column: 51, scope: !26)
!43 = !DILocation(line: 53, column: 3, scope: !44, inlinedAt: !45)
!44 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !29, file: !29, line: 53, type: !13, scopeLine: 53, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!45 = distinct !DILocation(line: 13, column: 66, scope: !26)
!46 = !DILocation(line: 13, column: 64, scope: !26)
!47 = !DILocation(line: 14, column: 22, scope: !26)
!48 = !{!49, !49, i64 0}
!49 = !{!"int", !50, i64 0}
!50 = !{!"omnipotent char", !51, i64 0}
!51 = !{!"Simple C++ TBAA"}
!52 = !DILocation(line: 6, column: 5, scope: !12, inlinedAt: !53)
!53 = distinct !DILocation(line: 10, column: 57, scope: !18, inlinedAt: !54)
!54 = distinct !DILocation(line: 14, column: 14, scope: !26)
!55 = !DILocation(line: 7, column: 18, scope: !12, inlinedAt: !53)
!56 = !DILocation(line: 6, column: 5, scope: !12, inlinedAt: !57)
!57 = distinct !DILocation(line: 10, column: 44, scope: !18, inlinedAt: !54)
!58 = !DILocation(line: 7, column: 18, scope: !12, inlinedAt: !57)
!59 = !DILocation(line: 14, column: 5, scope: !26)
!60 = !DILocation(line: 14, column: 12, scope: !26)
!61 = !DILocation(line: 15, column: 1, scope: !26)
!62 = distinct !DISubprogram(name: "descend", scope: !1, file: !1, line: 17, type: !13, scopeLine: 17, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!63 = !DILocation(line: 18, column: 5, scope: !62)
!64 = !DILocation(line: 19, column: 12, scope: !62)
!65 = !DILocation(line: 19, column: 5, scope: !62)
!66 = !DILocation(line: 19, column: 42, scope: !62)
!67 = !DILocation(line: 19, column: 28, scope: !62)
!68 = !DILocation(line: 19, column: 52, scope: !62)
!69 = !DILocation(line: 19, column: 26, scope: !62)
!70 = distinct !DISubprogram(name: "recursive", scope: !1, file: !1, line: 22, type: !13, scopeLine: 22, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!71 = !DILocation(line: 22, column: 66, scope: !70)
!72 = !DILocation(line: 22, column: 64, scope: !70)
!73 = !DILocation(line: 22, column: 87, scope: !70)
!74 = distinct !DISubprogram(name: "square_unless", scope: !1, file: !1, line: 24, type: !13, scopeLine: 24, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!75 = !DILocation(line: 25, column: 15, scope: !74)
!76 = !DILocation(line: 25, column: 9, scope: !74)
!77 = !DILocation(line: 25, column: 23, scope: !74)
!78 = !DILocation(line: 26, column: 18, scope: !74)
!79 = !DILocation(line: 26, column: 10, scope: !74)
!80 = !DILocation(line: 27, column: 1, scope: !74)
!81 = distinct !DISubprogram(name: "half_at_barrier", scope: !1, file: !1, line: 29, type: !13, scopeLine: 29, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!82 = !DILocation(line: 53, column: 3, scope: !44, inlinedAt: !83)
!83 = distinct !DILocation(line: 30, column: 9, scope: !81)
!84 = !DILocation(line: 30, column: 21, scope: !81)
!85 = !DILocation(line: 30, column: 9, scope: !81)
!86 = !DILocation(line: 30, column: 26, scope: !81)
!87 = !DILocation(line: 31, column: 5, scope: !81)
!88 = !DILocation(line: 32, column: 5, scope: !81)
!89 = !DILocation(line: 32, column: 22, scope: !81)
!90 = !DILocation(line: 33, column: 1, scope: !81)
!91 = distinct !DISubprogram(name: "allocate", scope: !1, file: !1, line: 35, type: !13, scopeLine: 35, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !14)
!92 = !DILocation(line: 36, column: 28, scope: !91)
!93 = !DILocation(line: 37, column: 15, scope: !91)
!94 = !{!95, !95, i64 0}
!95 = !{!"long", !50, i64 0}
!96 = !DILocation(line: 38, column: 12, scope: !91)
!97 = !DILocation(line: 38, column: 10, scope: !91)
!98 = !DILocation(line: 39, column: 5, scope: !91)
!99 = !DILocation(line: 40, column: 1, scope: !91)
