; ModuleID = 'tests/kernels/launching.cu'
source_filename = "tests/kernels/launching.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Aligned = type { float, double }
%printf_args = type { double, double, i64, ptr }

@_ZZ5sharePiiE5fixed = internal addrspace(3) global i8 undef, align 1
@dynamic = external dso_local local_unnamed_addr addrspace(3) global [0 x i8], align 1
@.str = private unnamed_addr constant [18 x i8] c"%.1f %.2f %ld %s\0A\00", align 1
@.str1 = private unnamed_addr constant [5 x i8] c"text\00", align 1
@counter = dso_local addrspace(1) externally_initialized global i32 5, align 4
@weights = dso_local addrspace(4) externally_initialized global [4 x float] zeroinitializer, align 4
@llvm.compiler.used = appending global [2 x ptr] [ptr addrspacecast (ptr addrspace(1) @counter to ptr), ptr addrspacecast (ptr addrspace(4) @weights to ptr)], section "llvm.metadata"

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn
define dso_local void @_Z5mixedc7AlignedsbhPd(i8 noundef signext %c, ptr nocapture noundef readonly byval(%struct.Aligned) align 16 %s, i16 noundef signext %h, i1 noundef zeroext %b, i8 noundef zeroext %u, ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !15 {
entry:
  %conv = sitofp i8 %c to double, !dbg !18
  store double %conv, ptr %out, align 8, !dbg !19, !tbaa !20
  %0 = load float, ptr %s, align 16, !dbg !24, !tbaa !25
  %conv1 = fpext float %0 to double, !dbg !28
  %arrayidx2 = getelementptr inbounds double, ptr %out, i64 1, !dbg !29
  store double %conv1, ptr %arrayidx2, align 8, !dbg !30, !tbaa !20
  %y = getelementptr inbounds %struct.Aligned, ptr %s, i64 0, i32 1, !dbg !31
  %1 = load double, ptr %y, align 8, !dbg !31, !tbaa !32
  %arrayidx3 = getelementptr inbounds double, ptr %out, i64 2, !dbg !33
  store double %1, ptr %arrayidx3, align 8, !dbg !34, !tbaa !20
  %conv4 = sitofp i16 %h to double, !dbg !35
  %arrayidx5 = getelementptr inbounds double, ptr %out, i64 3, !dbg !36
  store double %conv4, ptr %arrayidx5, align 8, !dbg !37, !tbaa !20
  %conv6 = uitofp i1 %b to double, !dbg !38
  %arrayidx7 = getelementptr inbounds double, ptr %out, i64 4, !dbg !39
  store double %conv6, ptr %arrayidx7, align 8, !dbg !40, !tbaa !20
  %conv8 = uitofp i8 %u to double, !dbg !41
  %arrayidx9 = getelementptr inbounds double, ptr %out, i64 5, !dbg !42
  store double %conv8, ptr %arrayidx9, align 8, !dbg !43, !tbaa !20
  ret void, !dbg !44
}

; Function Attrs: mustprogress nofree norecurse nounwind willreturn
define dso_local void @_Z5shapePjPi(ptr nocapture noundef writeonly %out, ptr nocapture noundef %threads) local_unnamed_addr #1 !dbg !45 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x(), !dbg !46
  store i32 %0, ptr %out, align 4, !dbg !50, !tbaa !51
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.nctaid.y(), !dbg !53
  %arrayidx2 = getelementptr inbounds i32, ptr %out, i64 1, !dbg !56
  store i32 %1, ptr %arrayidx2, align 4, !dbg !57, !tbaa !51
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.nctaid.z(), !dbg !58
  %arrayidx4 = getelementptr inbounds i32, ptr %out, i64 2, !dbg !61
  store i32 %2, ptr %arrayidx4, align 4, !dbg !62, !tbaa !51
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !63
  %arrayidx6 = getelementptr inbounds i32, ptr %out, i64 3, !dbg !66
  store i32 %3, ptr %arrayidx6, align 4, !dbg !67, !tbaa !51
  %4 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.y(), !dbg !68
  %arrayidx8 = getelementptr inbounds i32, ptr %out, i64 4, !dbg !71
  store i32 %4, ptr %arrayidx8, align 4, !dbg !72, !tbaa !51
  %5 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.z(), !dbg !73
  %arrayidx10 = getelementptr inbounds i32, ptr %out, i64 5, !dbg !76
  store i32 %5, ptr %arrayidx10, align 4, !dbg !77, !tbaa !51
  %6 = atomicrmw add ptr %threads, i32 1 seq_cst, align 4, !dbg !78
  ret void, !dbg !79
}

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly
define dso_local void @_Z7boundedPj(ptr nocapture noundef writeonly %out) local_unnamed_addr #2 !dbg !80 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !81
  store i32 %0, ptr %out, align 4, !dbg !83, !tbaa !51
  ret void, !dbg !84
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z5sharePii(ptr nocapture noundef writeonly %out, i32 noundef %last) local_unnamed_addr #3 !dbg !85 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !86
  %cmp = icmp eq i32 %0, 0, !dbg !89
  br i1 %cmp, label %if.then, label %if.end, !dbg !90

if.then:                                          ; preds = %entry
  %idxprom = sext i32 %last to i64, !dbg !91
  %arrayidx = getelementptr inbounds [0 x i8], ptr addrspacecast (ptr addrspace(3) @dynamic to ptr), i64 0, i64 %idxprom, !dbg !91
  store volatile i8 3, ptr addrspacecast (ptr addrspace(3) @_ZZ5sharePiiE5fixed to ptr), align 1, !dbg !92, !tbaa !93
  store i8 4, ptr addrspacecast (ptr addrspace(3) @dynamic to ptr), align 1, !dbg !94, !tbaa !93
  store i8 5, ptr %arrayidx, align 1, !dbg !95, !tbaa !93
  br label %if.end, !dbg !96

if.end:                                           ; preds = %if.then, %entry
  tail call void @llvm.nvvm.barrier0(), !dbg !97
  %cmp2 = icmp eq i32 %0, 1, !dbg !98
  br i1 %cmp2, label %if.then3, label %if.end10, !dbg !99

if.then3:                                         ; preds = %if.end
  %1 = load volatile i8, ptr addrspacecast (ptr addrspace(3) @_ZZ5sharePiiE5fixed to ptr), align 1, !dbg !100, !tbaa !93
  %conv = sext i8 %1 to i32, !dbg !100
  %mul = mul nsw i32 %conv, 100, !dbg !101
  %2 = load i8, ptr addrspacecast (ptr addrspace(3) @dynamic to ptr), align 1, !dbg !102, !tbaa !93
  %conv4 = sext i8 %2 to i32, !dbg !102
  %mul5 = mul nsw i32 %conv4, 10, !dbg !103
  %add = add nsw i32 %mul5, %mul, !dbg !104
  %idxprom6 = sext i32 %last to i64, !dbg !105
  %arrayidx7 = getelementptr inbounds [0 x i8], ptr addrspacecast (ptr addrspace(3) @dynamic to ptr), i64 0, i64 %idxprom6, !dbg !105
  %3 = load i8, ptr %arrayidx7, align 1, !dbg !105, !tbaa !93
  %conv8 = sext i8 %3 to i32, !dbg !105
  %add9 = add nsw i32 %add, %conv8, !dbg !106
  store i32 %add9, ptr %out, align 4, !dbg !107, !tbaa !51
  br label %if.end10, !dbg !108

if.end10:                                         ; preds = %if.then3, %if.end
  ret void, !dbg !109
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier0() #4

; Function Attrs: mustprogress norecurse nounwind
define dso_local void @_Z5printffl(float noundef %a, float noundef %b, i64 noundef %n) local_unnamed_addr #5 !dbg !110 {
entry:
  %tmp = alloca %printf_args, align 8
  %conv = fpext float %a to double, !dbg !111
  %conv1 = fpext float %b to double, !dbg !112
  store double %conv, ptr %tmp, align 8, !dbg !113
  %0 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 1, !dbg !113
  store double %conv1, ptr %0, align 8, !dbg !113
  %1 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 2, !dbg !113
  store i64 %n, ptr %1, align 8, !dbg !113
  %2 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 3, !dbg !113
  store ptr @.str1, ptr %2, align 8, !dbg !113
  %3 = call i32 @vprintf(ptr nonnull @.str, ptr nonnull %tmp) #9, !dbg !113
  ret void, !dbg !114
}

declare i32 @vprintf(ptr, ptr) local_unnamed_addr

; Function Attrs: argmemonly mustprogress nofree norecurse nounwind
define dso_local void @_Z8wait_forPVil(ptr noundef %flag, i64 noundef %rounds) local_unnamed_addr #6 !dbg !115 {
entry:
  %cmp3 = icmp sgt i64 %rounds, 0, !dbg !116
  br i1 %cmp3, label %for.body.preheader, label %for.cond.cleanup, !dbg !117

for.body.preheader:                               ; preds = %entry
  %0 = add i64 %rounds, -1, !dbg !117
  %xtraiter = and i64 %rounds, 3, !dbg !117
  %1 = icmp ult i64 %0, 3, !dbg !117
  br i1 %1, label %for.cond.cleanup.loopexit.unr-lcssa, label %for.body.preheader.new, !dbg !117

for.body.preheader.new:                           ; preds = %for.body.preheader
  %unroll_iter = and i64 %rounds, -4, !dbg !117
  br label %for.body, !dbg !117

for.cond.cleanup.loopexit.unr-lcssa:              ; preds = %for.body, %for.body.preheader
  %lcmp.mod.not = icmp eq i64 %xtraiter, 0, !dbg !117
  br i1 %lcmp.mod.not, label %for.cond.cleanup, label %for.body.epil, !dbg !117

for.body.epil:                                    ; preds = %for.cond.cleanup.loopexit.unr-lcssa, %for.body.epil
  %epil.iter = phi i64 [ %epil.iter.next, %for.body.epil ], [ 0, %for.cond.cleanup.loopexit.unr-lcssa ]
  %2 = load volatile i32, ptr %flag, align 4, !dbg !118, !tbaa !51
  %add.epil = add nsw i32 %2, 1, !dbg !119
  store volatile i32 %add.epil, ptr %flag, align 4, !dbg !120, !tbaa !51
  %epil.iter.next = add i64 %epil.iter, 1, !dbg !117
  %epil.iter.cmp.not = icmp eq i64 %epil.iter.next, %xtraiter, !dbg !117
  br i1 %epil.iter.cmp.not, label %for.cond.cleanup, label %for.body.epil, !dbg !117, !llvm.loop !121

for.cond.cleanup:                                 ; preds = %for.cond.cleanup.loopexit.unr-lcssa, %for.body.epil, %entry
  ret void, !dbg !123

for.body:                                         ; preds = %for.body, %for.body.preheader.new
  %niter = phi i64 [ 0, %for.body.preheader.new ], [ %niter.next.3, %for.body ]
  %3 = load volatile i32, ptr %flag, align 4, !dbg !118, !tbaa !51
  %add = add nsw i32 %3, 1, !dbg !119
  store volatile i32 %add, ptr %flag, align 4, !dbg !120, !tbaa !51
  %4 = load volatile i32, ptr %flag, align 4, !dbg !118, !tbaa !51
  %add.1 = add nsw i32 %4, 1, !dbg !119
  store volatile i32 %add.1, ptr %flag, align 4, !dbg !120, !tbaa !51
  %5 = load volatile i32, ptr %flag, align 4, !dbg !118, !tbaa !51
  %add.2 = add nsw i32 %5, 1, !dbg !119
  store volatile i32 %add.2, ptr %flag, align 4, !dbg !120, !tbaa !51
  %6 = load volatile i32, ptr %flag, align 4, !dbg !118, !tbaa !51
  %add.3 = add nsw i32 %6, 1, !dbg !119
  store volatile i32 %add.3, ptr %flag, align 4, !dbg !120, !tbaa !51
  %niter.next.3 = add i64 %niter, 4, !dbg !117
  %niter.ncmp.3 = icmp eq i64 %niter.next.3, %unroll_iter, !dbg !117
  br i1 %niter.ncmp.3, label %for.cond.cleanup.loopexit.unr-lcssa, label %for.body, !dbg !117, !llvm.loop !124
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn
define dso_local void @_Z5weighPf(ptr nocapture noundef writeonly %out) local_unnamed_addr #7 !dbg !127 {
entry:
  %0 = load float, ptr addrspacecast (ptr addrspace(4) @weights to ptr), align 4, !dbg !128, !tbaa !129
  %1 = load float, ptr getelementptr inbounds (i8, ptr addrspacecast (ptr addrspace(4) @weights to ptr), i64 12), align 4, !dbg !130, !tbaa !129
  %add = fadd contract float %0, %1, !dbg !131
  %2 = load i32, ptr addrspacecast (ptr addrspace(1) @counter to ptr), align 4, !dbg !132, !tbaa !51
  %inc = add nsw i32 %2, 1, !dbg !132
  store i32 %inc, ptr addrspacecast (ptr addrspace(1) @counter to ptr), align 4, !dbg !132, !tbaa !51
  %conv = sitofp i32 %2 to float, !dbg !133
  %add1 = fadd contract float %add, %conv, !dbg !134
  store float %add1, ptr %out, align 4, !dbg !135, !tbaa !129
  ret void, !dbg !136
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.y() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.z() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.y() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.z() #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #8

attributes #0 = { argmemonly mustprogress nofree norecurse nosync nounwind willreturn "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #1 = { mustprogress nofree norecurse nounwind willreturn "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #2 = { argmemonly mustprogress nofree norecurse nosync nounwind willreturn writeonly "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #3 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #4 = { convergent nocallback nounwind }
attributes #5 = { mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #6 = { argmemonly mustprogress nofree norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #7 = { mustprogress nofree norecurse nosync nounwind willreturn "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #8 = { mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #9 = { nounwind }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2, !3, !4, !5, !6, !7, !8, !9}
!llvm.module.flags = !{!10, !11, !12, !13, !14}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tests/kernels/launching.cu", directory: ".")
!2 = !{ptr @_Z5mixedc7AlignedsbhPd, !"kernel", i32 1}
!3 = !{ptr @_Z5shapePjPi, !"kernel", i32 1}
!4 = !{ptr @_Z7boundedPj, !"kernel", i32 1}
!5 = !{ptr @_Z7boundedPj, !"maxntidx", i32 64}
!6 = !{ptr @_Z5sharePii, !"kernel", i32 1}
!7 = !{ptr @_Z5printffl, !"kernel", i32 1}
!8 = !{ptr @_Z8wait_forPVil, !"kernel", i32 1}
!9 = !{ptr @_Z5weighPf, !"kernel", i32 1}
!10 = !{i32 7, !"Dwarf Version", i32 2}
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = !{i32 1, !"wchar_size", i32 4}
!13 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!14 = !{i32 7, !"frame-pointer", i32 2}
!15 = distinct !DISubprogram(name: "mixed", scope: !1, file: !1, line: 8, type: !16, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!16 = !DISubroutineType(types: !17)
!17 = !{}
!18 = !DILocation(line: 9, column: 14, scope: !15)
!19 = !DILocation(line: 9, column: 12, scope: !15)
!20 = !{!21, !21, i64 0}
!21 = !{!"double", !22, i64 0}
!22 = !{!"omnipotent char", !23, i64 0}
!23 = !{!"Simple C++ TBAA"}
!24 = !DILocation(line: 9, column: 28, scope: !15)
!25 = !{!26, !27, i64 0}
!26 = !{!"_ZTS7Aligned", !27, i64 0, !21, i64 8}
!27 = !{!"float", !22, i64 0}
!28 = !DILocation(line: 9, column: 26, scope: !15)
!29 = !DILocation(line: 9, column: 17, scope: !15)
!30 = !DILocation(line: 9, column: 24, scope: !15)
!31 = !DILocation(line: 9, column: 42, scope: !15)
!32 = !{!26, !21, i64 8}
!33 = !DILocation(line: 9, column: 31, scope: !15)
!34 = !DILocation(line: 9, column: 38, scope: !15)
!35 = !DILocation(line: 9, column: 54, scope: !15)
!36 = !DILocation(line: 9, column: 45, scope: !15)
!37 = !DILocation(line: 9, column: 52, scope: !15)
!38 = !DILocation(line: 9, column: 66, scope: !15)
!39 = !DILocation(line: 9, column: 57, scope: !15)
!40 = !DILocation(line: 9, column: 64, scope: !15)
!41 = !DILocation(line: 9, column: 78, scope: !15)
!42 = !DILocation(line: 9, column: 69, scope: !15)
!43 = !DILocation(line: 9, column: 76, scope: !15)
!44 = !DILocation(line: 10, column: 1, scope: !15)
!45 = distinct !DISubprogram(name: "shape", scope: !1, file: !1, line: 12, type: !16, scopeLine: 12, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!46 = !DILocation(line: 92, column: 3, scope: !47, inlinedAt: !49)
!47 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !48, file: !48, line: 92, type: !16, scopeLine: 92, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!48 = !DIFile(filename: "clang/include/__clang_cuda_builtin_vars.h", directory: "")
!49 = distinct !DILocation(line: 13, column: 14, scope: !45)
!50 = !DILocation(line: 13, column: 12, scope: !45)
!51 = !{!52, !52, i64 0}
!52 = !{!"int", !22, i64 0}
!53 = !DILocation(line: 93, column: 3, scope: !54, inlinedAt: !55)
!54 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !48, file: !48, line: 93, type: !16, scopeLine: 93, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!55 = distinct !DILocation(line: 13, column: 34, scope: !45)
!56 = !DILocation(line: 13, column: 25, scope: !45)
!57 = !DILocation(line: 13, column: 32, scope: !45)
!58 = !DILocation(line: 94, column: 3, scope: !59, inlinedAt: !60)
!59 = distinct !DISubprogram(name: "__fetch_builtin_z", scope: !48, file: !48, line: 94, type: !16, scopeLine: 94, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!60 = distinct !DILocation(line: 13, column: 54, scope: !45)
!61 = !DILocation(line: 13, column: 45, scope: !45)
!62 = !DILocation(line: 13, column: 52, scope: !45)
!63 = !DILocation(line: 79, column: 3, scope: !64, inlinedAt: !65)
!64 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !48, file: !48, line: 79, type: !16, scopeLine: 79, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!65 = distinct !DILocation(line: 14, column: 14, scope: !45)
!66 = !DILocation(line: 14, column: 5, scope: !45)
!67 = !DILocation(line: 14, column: 12, scope: !45)
!68 = !DILocation(line: 80, column: 3, scope: !69, inlinedAt: !70)
!69 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !48, file: !48, line: 80, type: !16, scopeLine: 80, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!70 = distinct !DILocation(line: 14, column: 35, scope: !45)
!71 = !DILocation(line: 14, column: 26, scope: !45)
!72 = !DILocation(line: 14, column: 33, scope: !45)
!73 = !DILocation(line: 81, column: 3, scope: !74, inlinedAt: !75)
!74 = distinct !DISubprogram(name: "__fetch_builtin_z", scope: !48, file: !48, line: 81, type: !16, scopeLine: 81, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!75 = distinct !DILocation(line: 14, column: 56, scope: !45)
!76 = !DILocation(line: 14, column: 47, scope: !45)
!77 = !DILocation(line: 14, column: 54, scope: !45)
!78 = !DILocation(line: 15, column: 5, scope: !45)
!79 = !DILocation(line: 16, column: 1, scope: !45)
!80 = distinct !DISubprogram(name: "bounded", scope: !1, file: !1, line: 18, type: !16, scopeLine: 18, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!81 = !DILocation(line: 79, column: 3, scope: !64, inlinedAt: !82)
!82 = distinct !DILocation(line: 18, column: 71, scope: !80)
!83 = !DILocation(line: 18, column: 69, scope: !80)
!84 = !DILocation(line: 18, column: 83, scope: !80)
!85 = distinct !DISubprogram(name: "share", scope: !1, file: !1, line: 20, type: !16, scopeLine: 20, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!86 = !DILocation(line: 53, column: 3, scope: !87, inlinedAt: !88)
!87 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !48, file: !48, line: 53, type: !16, scopeLine: 53, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!88 = distinct !DILocation(line: 23, column: 9, scope: !85)
!89 = !DILocation(line: 23, column: 21, scope: !85)
!90 = !DILocation(line: 23, column: 9, scope: !85)
!91 = !DILocation(line: 23, column: 54, scope: !85)
!92 = !DILocation(line: 23, column: 33, scope: !85)
!93 = !{!22, !22, i64 0}
!94 = !DILocation(line: 23, column: 49, scope: !85)
!95 = !DILocation(line: 23, column: 68, scope: !85)
!96 = !DILocation(line: 23, column: 27, scope: !85)
!97 = !DILocation(line: 24, column: 5, scope: !85)
!98 = !DILocation(line: 25, column: 21, scope: !85)
!99 = !DILocation(line: 25, column: 9, scope: !85)
!100 = !DILocation(line: 25, column: 34, scope: !85)
!101 = !DILocation(line: 25, column: 40, scope: !85)
!102 = !DILocation(line: 25, column: 48, scope: !85)
!103 = !DILocation(line: 25, column: 59, scope: !85)
!104 = !DILocation(line: 25, column: 46, scope: !85)
!105 = !DILocation(line: 25, column: 66, scope: !85)
!106 = !DILocation(line: 25, column: 64, scope: !85)
!107 = !DILocation(line: 25, column: 32, scope: !85)
!108 = !DILocation(line: 25, column: 27, scope: !85)
!109 = !DILocation(line: 26, column: 1, scope: !85)
!110 = distinct !DISubprogram(name: "print", scope: !1, file: !1, line: 28, type: !16, scopeLine: 28, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!111 = !DILocation(line: 28, column: 80, scope: !110)
!112 = !DILocation(line: 28, column: 83, scope: !110)
!113 = !DILocation(line: 28, column: 51, scope: !110)
!114 = !DILocation(line: 28, column: 98, scope: !110)
!115 = distinct !DISubprogram(name: "wait_for", scope: !1, file: !1, line: 30, type: !16, scopeLine: 30, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!116 = !DILocation(line: 31, column: 24, scope: !115)
!117 = !DILocation(line: 31, column: 5, scope: !115)
!118 = !DILocation(line: 31, column: 47, scope: !115)
!119 = !DILocation(line: 31, column: 53, scope: !115)
!120 = !DILocation(line: 31, column: 45, scope: !115)
!121 = distinct !{!121, !122}
!122 = !{!"llvm.loop.unroll.disable"}
!123 = !DILocation(line: 32, column: 1, scope: !115)
!124 = distinct !{!124, !117, !125, !126}
!125 = !DILocation(line: 31, column: 55, scope: !115)
!126 = !{!"llvm.loop.mustprogress"}
!127 = distinct !DISubprogram(name: "weigh", scope: !1, file: !1, line: 37, type: !16, scopeLine: 37, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !17)
!128 = !DILocation(line: 37, column: 44, scope: !127)
!129 = !{!27, !27, i64 0}
!130 = !DILocation(line: 37, column: 57, scope: !127)
!131 = !DILocation(line: 37, column: 55, scope: !127)
!132 = !DILocation(line: 37, column: 77, scope: !127)
!133 = !DILocation(line: 37, column: 70, scope: !127)
!134 = !DILocation(line: 37, column: 68, scope: !127)
!135 = !DILocation(line: 37, column: 42, scope: !127)
!136 = !DILocation(line: 37, column: 81, scope: !127)
