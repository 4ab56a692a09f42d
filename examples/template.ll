; ModuleID = 'examples/template.cu'
source_filename = "examples/template.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.__cuda_builtin_threadIdx_t = type { i8 }
%struct.Square = type { i8 }

$_Z5applyI6SquareiEvPT0_ = comdat any

$_ZNK6SquareclIiEET_S1_ = comdat any

$_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_xEv = comdat any

@threadIdx = extern_weak dso_local addrspace(1) global %struct.__cuda_builtin_threadIdx_t, align 1

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z5applyI6SquareiEvPT0_(ptr noundef %values) #0 comdat !dbg !8 {
entry:
  %values.addr = alloca ptr, align 8
  %ref.tmp = alloca %struct.Square, align 1
  store ptr %values, ptr %values.addr, align 8, !tbaa !11
  call void @llvm.lifetime.start.p0(i64 1, ptr %ref.tmp) #5, !dbg !15
  %0 = load ptr, ptr %values.addr, align 8, !dbg !16, !tbaa !11
  %call = call noundef i32 @_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_xEv() #6, !dbg !17
  %idxprom = zext i32 %call to i64, !dbg !16
  %arrayidx = getelementptr inbounds i32, ptr %0, i64 %idxprom, !dbg !16
  %1 = load i32, ptr %arrayidx, align 4, !dbg !16, !tbaa !18
  %call1 = call noundef i32 @_ZNK6SquareclIiEET_S1_(ptr noundef nonnull align 1 dereferenceable(1) %ref.tmp, i32 noundef %1) #6, !dbg !15
  %2 = load ptr, ptr %values.addr, align 8, !dbg !20, !tbaa !11
  %call2 = call noundef i32 @_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_xEv() #6, !dbg !21
  %idxprom3 = zext i32 %call2 to i64, !dbg !20
  %arrayidx4 = getelementptr inbounds i32, ptr %2, i64 %idxprom3, !dbg !20
  store i32 %call1, ptr %arrayidx4, align 4, !dbg !22, !tbaa !18
  call void @llvm.lifetime.end.p0(i64 1, ptr %ref.tmp) #5, !dbg !20
  ret void, !dbg !23
}

; Function Attrs: argmemonly nocallback nofree nosync nounwind willreturn
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #1

; Function Attrs: convergent mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZNK6SquareclIiEET_S1_(ptr noundef nonnull align 1 dereferenceable(1) %this, i32 noundef %x) #2 comdat align 2 !dbg !24 {
entry:
  %this.addr = alloca ptr, align 8
  %x.addr = alloca i32, align 4
  store ptr %this, ptr %this.addr, align 8, !tbaa !11
  store i32 %x, ptr %x.addr, align 4, !tbaa !18
  %this1 = load ptr, ptr %this.addr, align 8
  %0 = load i32, ptr %x.addr, align 4, !dbg !25, !tbaa !18
  %1 = load i32, ptr %x.addr, align 4, !dbg !26, !tbaa !18
  %mul = mul nsw i32 %0, %1, !dbg !27
  ret i32 %mul, !dbg !28
}

; Function Attrs: alwaysinline convergent mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_xEv() #3 comdat align 2 !dbg !29 {
entry:
  %0 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !31
  ret i32 %0, !dbg !31
}

; Function Attrs: argmemonly nocallback nofree nosync nounwind willreturn
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #1

; Function Attrs: nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

attributes #0 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #1 = { argmemonly nocallback nofree nosync nounwind willreturn }
attributes #2 = { convergent mustprogress nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #3 = { alwaysinline convergent mustprogress nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #4 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #5 = { nounwind }
attributes #6 = { convergent nounwind }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2}
!llvm.module.flags = !{!3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "examples/template.cu", directory: ".")
!2 = !{ptr @_Z5applyI6SquareiEvPT0_, !"kernel", i32 1}
!3 = !{i32 7, !"Dwarf Version", i32 2}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 1, !"wchar_size", i32 4}
!6 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!7 = !{i32 7, !"frame-pointer", i32 2}
!8 = distinct !DISubprogram(name: "apply<Square, int>", scope: !1, file: !1, line: 11, type: !9, scopeLine: 11, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!9 = !DISubroutineType(types: !10)
!10 = !{}
!11 = !{!12, !12, i64 0}
!12 = !{!"any pointer", !13, i64 0}
!13 = !{!"omnipotent char", !14, i64 0}
!14 = !{!"Simple C++ TBAA"}
!15 = !DILocation(line: 12, column: 27, scope: !8)
!16 = !DILocation(line: 12, column: 38, scope: !8)
!17 = !DILocation(line: 12, column: 45, scope: !8)
!18 = !{!19, !19, i64 0}
!19 = !{!"int", !13, i64 0}
!20 = !DILocation(line: 12, column: 5, scope: !8)
!21 = !DILocation(line: 12, column: 12, scope: !8)
!22 = !DILocation(line: 12, column: 25, scope: !8)
!23 = !DILocation(line: 13, column: 1, scope: !8)
!24 = distinct !DISubprogram(name: "operator()<int>", scope: !1, file: !1, line: 8, type: !9, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!25 = !DILocation(line: 8, column: 81, scope: !24)
!26 = !DILocation(line: 8, column: 85, scope: !24)
!27 = !DILocation(line: 8, column: 83, scope: !24)
!28 = !DILocation(line: 8, column: 74, scope: !24)
!29 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !30, file: !30, line: 53, type: !9, scopeLine: 53, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!30 = !DIFile(filename: "clang/include/__clang_cuda_builtin_vars.h", directory: "")
!31 = !DILocation(line: 53, column: 3, scope: !29)
