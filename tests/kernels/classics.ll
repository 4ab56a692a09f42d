; ModuleID = 'tests/kernels/classics.cu'
source_filename = "tests/kernels/classics.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Bond = type { i32, i32, double, double }
%struct.Atom = type { double, double, double }

@_ZZ6matmulPKfS0_PfiE6a_tile = internal unnamed_addr addrspace(3) global [16 x [16 x float]] undef, align 4
@_ZZ6matmulPKfS0_PfiE6b_tile = internal unnamed_addr addrspace(3) global [16 x [16 x float]] undef, align 4
@_ZZ6reducePKfPfiE7partial = internal unnamed_addr addrspace(3) global [32 x float] undef, align 4
@_ZZ9histogramPKhiPiE5local = internal addrspace(3) global [256 x i32] undef, align 4

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind willreturn
define dso_local void @_Z5saxpyifPKfPf(i32 noundef %n, float noundef %a, ptr nocapture noundef readonly %x, ptr nocapture noundef %y) local_unnamed_addr #0 !dbg !13 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !16
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !20
  %mul = mul i32 %0, %1, !dbg !23
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !24
  %add = add i32 %mul, %2, !dbg !27
  %cmp = icmp slt i32 %add, %n, !dbg !28
  br i1 %cmp, label %if.then, label %if.end, !dbg !29

if.then:                                          ; preds = %entry
  %idxprom = sext i32 %add to i64, !dbg !30
  %arrayidx = getelementptr inbounds float, ptr %x, i64 %idxprom, !dbg !30
  %3 = load float, ptr %arrayidx, align 4, !dbg !30, !tbaa !31
  %mul3 = fmul contract float %3, %a, !dbg !35
  %arrayidx5 = getelementptr inbounds float, ptr %y, i64 %idxprom, !dbg !36
  %4 = load float, ptr %arrayidx5, align 4, !dbg !36, !tbaa !31
  %add6 = fadd contract float %mul3, %4, !dbg !37
  store float %add6, ptr %arrayidx5, align 4, !dbg !38, !tbaa !31
  br label %if.end, !dbg !39

if.end:                                           ; preds = %if.then, %entry
  ret void, !dbg !40
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z6matmulPKfS0_Pfi(ptr nocapture noundef readonly %a, ptr nocapture noundef readonly %b, ptr nocapture noundef writeonly %c, i32 noundef %n) local_unnamed_addr #1 !dbg !41 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !42
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.y(), !dbg !44
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y(), !dbg !47
  %mul = shl i32 %2, 4, !dbg !50
  %add = add i32 %mul, %1, !dbg !51
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !52
  %mul4 = shl i32 %3, 4, !dbg !54
  %add5 = add i32 %mul4, %0, !dbg !55
  %cmp94 = icmp sgt i32 %n, 0, !dbg !56
  br i1 %cmp94, label %for.body.lr.ph, label %for.cond.cleanup, !dbg !57

for.body.lr.ph:                                   ; preds = %entry
  %cmp6 = icmp slt i32 %add, %n
  %mul9 = mul nsw i32 %add, %n
  %idxprom12 = sext i32 %1 to i64
  %idxprom14 = sext i32 %0 to i64
  %arrayidx15 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 %idxprom14
  %cmp16 = icmp slt i32 %add5, %n
  %arrayidx32 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 %idxprom12, i64 %idxprom14
  %arrayidx40 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 0, !dbg !58
  %arrayidx44 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 0, i64 %idxprom14
  %arrayidx40.1 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 1
  %arrayidx44.1 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 1, i64 %idxprom14
  %arrayidx40.2 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 2
  %arrayidx44.2 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 2, i64 %idxprom14
  %arrayidx40.3 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 3
  %arrayidx44.3 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 3, i64 %idxprom14
  %arrayidx40.4 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 4
  %arrayidx44.4 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 4, i64 %idxprom14
  %arrayidx40.5 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 5
  %arrayidx44.5 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 5, i64 %idxprom14
  %arrayidx40.6 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 6
  %arrayidx44.6 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 6, i64 %idxprom14
  %arrayidx40.7 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 7
  %arrayidx44.7 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 7, i64 %idxprom14
  %arrayidx40.8 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 8
  %arrayidx44.8 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 8, i64 %idxprom14
  %arrayidx40.9 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 9
  %arrayidx44.9 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 9, i64 %idxprom14
  %arrayidx40.10 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 10
  %arrayidx44.10 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 10, i64 %idxprom14
  %arrayidx40.11 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 11
  %arrayidx44.11 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 11, i64 %idxprom14
  %arrayidx40.12 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 12
  %arrayidx44.12 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 12, i64 %idxprom14
  %arrayidx40.13 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 13
  %arrayidx44.13 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 13, i64 %idxprom14
  %arrayidx40.14 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 14
  %arrayidx44.14 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 14, i64 %idxprom14
  %arrayidx40.15 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6a_tile to ptr), i64 0, i64 %idxprom12, i64 15
  %arrayidx44.15 = getelementptr inbounds [16 x [16 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ6matmulPKfS0_PfiE6b_tile to ptr), i64 0, i64 15, i64 %idxprom14
  br label %for.body, !dbg !57

for.cond.cleanup:                                 ; preds = %cond.end27, %entry
  %sum.0.lcssa = phi float [ 0.000000e+00, %entry ], [ %add46.15, %cond.end27 ], !dbg !59
  %cmp50 = icmp slt i32 %add, %n, !dbg !60
  %cmp52 = icmp slt i32 %add5, %n
  %or.cond91 = and i1 %cmp50, %cmp52, !dbg !61
  br i1 %or.cond91, label %if.then, label %if.end, !dbg !61

for.body:                                         ; preds = %for.body.lr.ph, %cond.end27
  %start.096 = phi i32 [ 0, %for.body.lr.ph ], [ %add48, %cond.end27 ]
  %sum.095 = phi float [ 0.000000e+00, %for.body.lr.ph ], [ %add46.15, %cond.end27 ]
  %add7 = add i32 %start.096, %0
  %cmp8 = icmp slt i32 %add7, %n
  %or.cond = select i1 %cmp6, i1 %cmp8, i1 false, !dbg !62
  br i1 %or.cond, label %cond.true, label %cond.end, !dbg !62

cond.true:                                        ; preds = %for.body
  %add11 = add i32 %add7, %mul9, !dbg !63
  %idxprom = sext i32 %add11 to i64, !dbg !64
  %arrayidx = getelementptr inbounds float, ptr %a, i64 %idxprom, !dbg !64
  %4 = load float, ptr %arrayidx, align 4, !dbg !64, !tbaa !31
  br label %cond.end, !dbg !65

cond.end:                                         ; preds = %for.body, %cond.true
  %cond = phi contract float [ %4, %cond.true ], [ 0.000000e+00, %for.body ], !dbg !65
  store float %cond, ptr %arrayidx15, align 4, !dbg !66, !tbaa !31
  br i1 %cmp16, label %land.lhs.true17, label %cond.end27, !dbg !67

land.lhs.true17:                                  ; preds = %cond.end
  %add18 = add nsw i32 %start.096, %1, !dbg !68
  %cmp19 = icmp slt i32 %add18, %n, !dbg !69
  br i1 %cmp19, label %cond.true20, label %cond.end27, !dbg !70

cond.true20:                                      ; preds = %land.lhs.true17
  %mul22 = mul nsw i32 %add18, %n, !dbg !71
  %add23 = add nsw i32 %mul22, %add5, !dbg !72
  %idxprom24 = sext i32 %add23 to i64, !dbg !73
  %arrayidx25 = getelementptr inbounds float, ptr %b, i64 %idxprom24, !dbg !73
  %5 = load float, ptr %arrayidx25, align 4, !dbg !73, !tbaa !31
  br label %cond.end27, !dbg !70

cond.end27:                                       ; preds = %cond.end, %land.lhs.true17, %cond.true20
  %cond28 = phi contract float [ %5, %cond.true20 ], [ 0.000000e+00, %land.lhs.true17 ], [ 0.000000e+00, %cond.end ], !dbg !70
  store float %cond28, ptr %arrayidx32, align 4, !dbg !74, !tbaa !31
  tail call void @llvm.nvvm.barrier0(), !dbg !75
  %6 = load float, ptr %arrayidx40, align 4, !dbg !58, !tbaa !31
  %7 = load float, ptr %arrayidx44, align 4, !dbg !76, !tbaa !31
  %mul45 = fmul contract float %6, %7, !dbg !77
  %add46 = fadd contract float %sum.095, %mul45, !dbg !78
  %8 = load float, ptr %arrayidx40.1, align 4, !dbg !58, !tbaa !31
  %9 = load float, ptr %arrayidx44.1, align 4, !dbg !76, !tbaa !31
  %mul45.1 = fmul contract float %8, %9, !dbg !77
  %add46.1 = fadd contract float %add46, %mul45.1, !dbg !78
  %10 = load float, ptr %arrayidx40.2, align 4, !dbg !58, !tbaa !31
  %11 = load float, ptr %arrayidx44.2, align 4, !dbg !76, !tbaa !31
  %mul45.2 = fmul contract float %10, %11, !dbg !77
  %add46.2 = fadd contract float %add46.1, %mul45.2, !dbg !78
  %12 = load float, ptr %arrayidx40.3, align 4, !dbg !58, !tbaa !31
  %13 = load float, ptr %arrayidx44.3, align 4, !dbg !76, !tbaa !31
  %mul45.3 = fmul contract float %12, %13, !dbg !77
  %add46.3 = fadd contract float %add46.2, %mul45.3, !dbg !78
  %14 = load float, ptr %arrayidx40.4, align 4, !dbg !58, !tbaa !31
  %15 = load float, ptr %arrayidx44.4, align 4, !dbg !76, !tbaa !31
  %mul45.4 = fmul contract float %14, %15, !dbg !77
  %add46.4 = fadd contract float %add46.3, %mul45.4, !dbg !78
  %16 = load float, ptr %arrayidx40.5, align 4, !dbg !58, !tbaa !31
  %17 = load float, ptr %arrayidx44.5, align 4, !dbg !76, !tbaa !31
  %mul45.5 = fmul contract float %16, %17, !dbg !77
  %add46.5 = fadd contract float %add46.4, %mul45.5, !dbg !78
  %18 = load float, ptr %arrayidx40.6, align 4, !dbg !58, !tbaa !31
  %19 = load float, ptr %arrayidx44.6, align 4, !dbg !76, !tbaa !31
  %mul45.6 = fmul contract float %18, %19, !dbg !77
  %add46.6 = fadd contract float %add46.5, %mul45.6, !dbg !78
  %20 = load float, ptr %arrayidx40.7, align 4, !dbg !58, !tbaa !31
  %21 = load float, ptr %arrayidx44.7, align 4, !dbg !76, !tbaa !31
  %mul45.7 = fmul contract float %20, %21, !dbg !77
  %add46.7 = fadd contract float %add46.6, %mul45.7, !dbg !78
  %22 = load float, ptr %arrayidx40.8, align 4, !dbg !58, !tbaa !31
  %23 = load float, ptr %arrayidx44.8, align 4, !dbg !76, !tbaa !31
  %mul45.8 = fmul contract float %22, %23, !dbg !77
  %add46.8 = fadd contract float %add46.7, %mul45.8, !dbg !78
  %24 = load float, ptr %arrayidx40.9, align 4, !dbg !58, !tbaa !31
  %25 = load float, ptr %arrayidx44.9, align 4, !dbg !76, !tbaa !31
  %mul45.9 = fmul contract float %24, %25, !dbg !77
  %add46.9 = fadd contract float %add46.8, %mul45.9, !dbg !78
  %26 = load float, ptr %arrayidx40.10, align 4, !dbg !58, !tbaa !31
  %27 = load float, ptr %arrayidx44.10, align 4, !dbg !76, !tbaa !31
  %mul45.10 = fmul contract float %26, %27, !dbg !77
  %add46.10 = fadd contract float %add46.9, %mul45.10, !dbg !78
  %28 = load float, ptr %arrayidx40.11, align 4, !dbg !58, !tbaa !31
  %29 = load float, ptr %arrayidx44.11, align 4, !dbg !76, !tbaa !31
  %mul45.11 = fmul contract float %28, %29, !dbg !77
  %add46.11 = fadd contract float %add46.10, %mul45.11, !dbg !78
  %30 = load float, ptr %arrayidx40.12, align 4, !dbg !58, !tbaa !31
  %31 = load float, ptr %arrayidx44.12, align 4, !dbg !76, !tbaa !31
  %mul45.12 = fmul contract float %30, %31, !dbg !77
  %add46.12 = fadd contract float %add46.11, %mul45.12, !dbg !78
  %32 = load float, ptr %arrayidx40.13, align 4, !dbg !58, !tbaa !31
  %33 = load float, ptr %arrayidx44.13, align 4, !dbg !76, !tbaa !31
  %mul45.13 = fmul contract float %32, %33, !dbg !77
  %add46.13 = fadd contract float %add46.12, %mul45.13, !dbg !78
  %34 = load float, ptr %arrayidx40.14, align 4, !dbg !58, !tbaa !31
  %35 = load float, ptr %arrayidx44.14, align 4, !dbg !76, !tbaa !31
  %mul45.14 = fmul contract float %34, %35, !dbg !77
  %add46.14 = fadd contract float %add46.13, %mul45.14, !dbg !78
  %36 = load float, ptr %arrayidx40.15, align 4, !dbg !58, !tbaa !31
  %37 = load float, ptr %arrayidx44.15, align 4, !dbg !76, !tbaa !31
  %mul45.15 = fmul contract float %36, %37, !dbg !77
  %add46.15 = fadd contract float %add46.14, %mul45.15, !dbg !78
  tail call void @llvm.nvvm.barrier0(), !dbg !79
  %add48 = add nuw nsw i32 %start.096, 16, !dbg !80
  %cmp = icmp slt i32 %add48, %n, !dbg !56
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !57, !llvm.loop !81

if.then:                                          ; preds = %for.cond.cleanup
  %mul53 = mul nsw i32 %add, %n, !dbg !84
  %add54 = add nsw i32 %mul53, %add5, !dbg !85
  %idxprom55 = sext i32 %add54 to i64, !dbg !86
  %arrayidx56 = getelementptr inbounds float, ptr %c, i64 %idxprom55, !dbg !86
  store float %sum.0.lcssa, ptr %arrayidx56, align 4, !dbg !87, !tbaa !31
  br label %if.end, !dbg !86

if.end:                                           ; preds = %if.then, %for.cond.cleanup
  ret void, !dbg !88
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier0() #2

; Function Attrs: convergent mustprogress nounwind
define dso_local noundef float @_Z8warp_sumf(float noundef %value) local_unnamed_addr #3 !dbg !89 {
entry:
  %0 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %value, i32 16, i32 31), !dbg !90
  %add = fadd contract float %0, %value, !dbg !91
  %1 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add, i32 8, i32 31), !dbg !90
  %add.1 = fadd contract float %add, %1, !dbg !91
  %2 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.1, i32 4, i32 31), !dbg !90
  %add.2 = fadd contract float %add.1, %2, !dbg !91
  %3 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.2, i32 2, i32 31), !dbg !90
  %add.3 = fadd contract float %add.2, %3, !dbg !91
  %4 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.3, i32 1, i32 31), !dbg !90
  %add.4 = fadd contract float %add.3, %4, !dbg !91
  ret float %add.4, !dbg !92
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z6reducePKfPfi(ptr nocapture noundef readonly %x, ptr nocapture noundef %total, i32 noundef %n) local_unnamed_addr #1 !dbg !93 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !94
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !96
  %mul = mul i32 %0, %1, !dbg !98
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !99
  %add = add i32 %mul, %2, !dbg !101
  %cmp43 = icmp slt i32 %add, %n, !dbg !102
  br i1 %cmp43, label %for.body.lr.ph, label %for.cond.cleanup, !dbg !103

for.body.lr.ph:                                   ; preds = %entry
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x(), !dbg !104
  %mul6 = mul i32 %3, %1
  br label %for.body, !dbg !103

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %sum.0.lcssa = phi float [ 0.000000e+00, %entry ], [ %add3, %for.body ], !dbg !104
  %4 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %sum.0.lcssa, i32 16, i32 31), !dbg !105
  %add.i = fadd contract float %sum.0.lcssa, %4, !dbg !107
  %5 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.i, i32 8, i32 31), !dbg !105
  %add.1.i = fadd contract float %add.i, %5, !dbg !107
  %6 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.1.i, i32 4, i32 31), !dbg !105
  %add.2.i = fadd contract float %add.1.i, %6, !dbg !107
  %7 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.2.i, i32 2, i32 31), !dbg !105
  %add.3.i = fadd contract float %add.2.i, %7, !dbg !107
  %8 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.3.i, i32 1, i32 31), !dbg !105
  %rem = and i32 %2, 31, !dbg !108
  %cmp10 = icmp eq i32 %rem, 0, !dbg !109
  br i1 %cmp10, label %if.then, label %if.end, !dbg !110

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %i.045 = phi i32 [ %add, %for.body.lr.ph ], [ %add7, %for.body ]
  %sum.044 = phi float [ 0.000000e+00, %for.body.lr.ph ], [ %add3, %for.body ]
  %idxprom = sext i32 %i.045 to i64, !dbg !111
  %arrayidx = getelementptr inbounds float, ptr %x, i64 %idxprom, !dbg !111
  %9 = load float, ptr %arrayidx, align 4, !dbg !111, !tbaa !31
  %add3 = fadd contract float %sum.044, %9, !dbg !112
  %add7 = add i32 %i.045, %mul6, !dbg !113
  %cmp = icmp slt i32 %add7, %n, !dbg !102
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !103, !llvm.loop !114

if.then:                                          ; preds = %for.cond.cleanup
  %div37 = lshr i32 %2, 5, !dbg !116
  %idxprom12 = zext i32 %div37 to i64, !dbg !117
  %arrayidx13 = getelementptr inbounds [32 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ6reducePKfPfiE7partial to ptr), i64 0, i64 %idxprom12, !dbg !117
  %add.4.i = fadd contract float %add.3.i, %8, !dbg !107
  store float %add.4.i, ptr %arrayidx13, align 4, !dbg !118, !tbaa !31
  br label %if.end, !dbg !117

if.end:                                           ; preds = %if.then, %for.cond.cleanup
  tail call void @llvm.nvvm.barrier0(), !dbg !119
  %cmp15 = icmp ugt i32 %2, 31, !dbg !120
  br i1 %cmp15, label %cleanup, label %if.end17, !dbg !121

if.end17:                                         ; preds = %if.end
  %div2036 = lshr i32 %1, 5, !dbg !122
  %cmp21 = icmp ult i32 %2, %div2036, !dbg !123
  br i1 %cmp21, label %cond.true, label %cond.end, !dbg !124

cond.true:                                        ; preds = %if.end17
  %idxprom23 = zext i32 %2 to i64, !dbg !125
  %arrayidx24 = getelementptr inbounds [32 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ6reducePKfPfiE7partial to ptr), i64 0, i64 %idxprom23, !dbg !125
  %10 = load float, ptr %arrayidx24, align 4, !dbg !125, !tbaa !31
  br label %cond.end, !dbg !124

cond.end:                                         ; preds = %if.end17, %cond.true
  %cond = phi contract float [ %10, %cond.true ], [ 0.000000e+00, %if.end17 ], !dbg !124
  %11 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %cond, i32 16, i32 31), !dbg !126
  %add.i38 = fadd contract float %cond, %11, !dbg !128
  %12 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.i38, i32 8, i32 31), !dbg !126
  %add.1.i39 = fadd contract float %add.i38, %12, !dbg !128
  %13 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.1.i39, i32 4, i32 31), !dbg !126
  %add.2.i40 = fadd contract float %add.1.i39, %13, !dbg !128
  %14 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.2.i40, i32 2, i32 31), !dbg !126
  %add.3.i41 = fadd contract float %add.2.i40, %14, !dbg !128
  %15 = tail call contract float @llvm.nvvm.shfl.sync.down.f32(i32 -1, float %add.3.i41, i32 1, i32 31), !dbg !126
  %cmp27 = icmp eq i32 %2, 0, !dbg !129
  br i1 %cmp27, label %if.then28, label %cleanup, !dbg !130

if.then28:                                        ; preds = %cond.end
  %add.4.i42 = fadd contract float %add.3.i41, %15, !dbg !128
  %16 = atomicrmw fadd ptr %total, float %add.4.i42 seq_cst, align 4, !dbg !131
  br label %cleanup, !dbg !131

cleanup:                                          ; preds = %cond.end, %if.then28, %if.end
  ret void, !dbg !132
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z9histogramPKhiPi(ptr nocapture noundef readonly %bytes, i32 noundef %n, ptr nocapture noundef %counts) local_unnamed_addr #1 !dbg !133 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !134
  %cmp44 = icmp slt i32 %0, 256, !dbg !136
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !137
  br i1 %cmp44, label %for.body, label %for.cond.cleanup, !dbg !138

for.cond.cleanup:                                 ; preds = %for.body, %entry
  tail call void @llvm.nvvm.barrier0(), !dbg !139
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !140
  %mul = mul i32 %2, %1, !dbg !142
  %add6 = add i32 %mul, %0, !dbg !143
  %cmp846 = icmp slt i32 %add6, %n, !dbg !144
  br i1 %cmp846, label %for.body10.lr.ph, label %for.cond.cleanup9, !dbg !145

for.body10.lr.ph:                                 ; preds = %for.cond.cleanup
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x(), !dbg !137
  %mul19 = mul i32 %3, %1
  br label %for.body10, !dbg !145

for.body:                                         ; preds = %entry, %for.body
  %i.045 = phi i32 [ %add, %for.body ], [ %0, %entry ]
  %idxprom = sext i32 %i.045 to i64, !dbg !146
  %arrayidx = getelementptr inbounds [256 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ9histogramPKhiPiE5local to ptr), i64 0, i64 %idxprom, !dbg !146
  store i32 0, ptr %arrayidx, align 4, !dbg !147, !tbaa !148
  %add = add i32 %i.045, %1, !dbg !150
  %cmp = icmp slt i32 %add, 256, !dbg !136
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !138, !llvm.loop !151

for.cond.cleanup9:                                ; preds = %for.body10, %for.cond.cleanup
  tail call void @llvm.nvvm.barrier0(), !dbg !153
  br i1 %cmp44, label %for.body27, label %for.cond.cleanup26, !dbg !154

for.body10:                                       ; preds = %for.body10.lr.ph, %for.body10
  %i2.047 = phi i32 [ %add6, %for.body10.lr.ph ], [ %add20, %for.body10 ]
  %idxprom11 = sext i32 %i2.047 to i64, !dbg !155
  %arrayidx12 = getelementptr inbounds i8, ptr %bytes, i64 %idxprom11, !dbg !155
  %4 = load i8, ptr %arrayidx12, align 1, !dbg !155, !tbaa !156
  %idxprom13 = zext i8 %4 to i64, !dbg !157
  %arrayidx14 = getelementptr inbounds [256 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ9histogramPKhiPiE5local to ptr), i64 0, i64 %idxprom13, !dbg !157
  %5 = atomicrmw add ptr %arrayidx14, i32 1 seq_cst, align 4, !dbg !158
  %add20 = add i32 %i2.047, %mul19, !dbg !159
  %cmp8 = icmp slt i32 %add20, %n, !dbg !144
  br i1 %cmp8, label %for.body10, label %for.cond.cleanup9, !dbg !145, !llvm.loop !160

for.cond.cleanup26:                               ; preds = %for.body27, %for.cond.cleanup9
  ret void, !dbg !162

for.body27:                                       ; preds = %for.cond.cleanup9, %for.body27
  %i22.049 = phi i32 [ %add35, %for.body27 ], [ %0, %for.cond.cleanup9 ]
  %idxprom28 = sext i32 %i22.049 to i64, !dbg !163
  %arrayidx29 = getelementptr inbounds i32, ptr %counts, i64 %idxprom28, !dbg !163
  %arrayidx31 = getelementptr inbounds [256 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ9histogramPKhiPiE5local to ptr), i64 0, i64 %idxprom28, !dbg !164
  %6 = load i32, ptr %arrayidx31, align 4, !dbg !164, !tbaa !148
  %7 = atomicrmw add ptr %arrayidx29, i32 %6 seq_cst, align 4, !dbg !165
  %add35 = add i32 %i22.049, %1, !dbg !166
  %cmp25 = icmp slt i32 %add35, 256, !dbg !167
  br i1 %cmp25, label %for.body27, label %for.cond.cleanup26, !dbg !154, !llvm.loop !168
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z5powerPfii(ptr nocapture noundef %x, i32 noundef %exponent, i32 noundef %n) local_unnamed_addr #1 !dbg !170 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !171
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !173
  %mul = mul i32 %0, %1, !dbg !175
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !176
  %add = add i32 %mul, %2, !dbg !178
  %cmp = icmp slt i32 %add, %n, !dbg !179
  br i1 %cmp, label %if.then, label %if.end, !dbg !180

if.then:                                          ; preds = %entry
  %idxprom = sext i32 %add to i64, !dbg !181
  %arrayidx = getelementptr inbounds float, ptr %x, i64 %idxprom, !dbg !181
  %3 = load float, ptr %arrayidx, align 4, !dbg !181, !tbaa !31
  %call.i = tail call contract float @__nv_powif(float noundef %3, i32 noundef %exponent) #7, !dbg !182
  store float %call.i, ptr %arrayidx, align 4, !dbg !183, !tbaa !31
  br label %if.end, !dbg !184

if.end:                                           ; preds = %if.then, %entry
  ret void, !dbg !185
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z11bond_energyPK4AtomPK4BondiPd(ptr nocapture noundef readonly %atoms, ptr nocapture noundef readonly %bonds, i32 noundef %n, ptr nocapture noundef %energy) local_unnamed_addr #1 !dbg !186 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !187
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !189
  %mul = mul i32 %0, %1, !dbg !191
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !192
  %add = add i32 %mul, %2, !dbg !194
  %cmp.not = icmp slt i32 %add, %n, !dbg !195
  br i1 %cmp.not, label %if.end, label %cleanup, !dbg !196

if.end:                                           ; preds = %entry
  %idxprom = sext i32 %add to i64, !dbg !197
  %arrayidx = getelementptr inbounds %struct.Bond, ptr %bonds, i64 %idxprom, !dbg !197
  %bond.sroa.0.0.copyload = load i32, ptr %arrayidx, align 8, !dbg !197, !tbaa.struct !198
  %bond.sroa.4.0.arrayidx.sroa_idx = getelementptr inbounds i8, ptr %arrayidx, i64 4, !dbg !197
  %bond.sroa.4.0.copyload = load i32, ptr %bond.sroa.4.0.arrayidx.sroa_idx, align 4, !dbg !197, !tbaa.struct !201
  %bond.sroa.5.0.arrayidx.sroa_idx = getelementptr inbounds i8, ptr %arrayidx, i64 8, !dbg !197
  %bond.sroa.5.0.copyload = load double, ptr %bond.sroa.5.0.arrayidx.sroa_idx, align 8, !dbg !197, !tbaa.struct !202
  %bond.sroa.6.0.arrayidx.sroa_idx = getelementptr inbounds i8, ptr %arrayidx, i64 16, !dbg !197
  %bond.sroa.6.0.copyload = load double, ptr %bond.sroa.6.0.arrayidx.sroa_idx, align 8, !dbg !197, !tbaa.struct !203
  %idxprom3 = sext i32 %bond.sroa.0.0.copyload to i64, !dbg !204
  %arrayidx4 = getelementptr inbounds %struct.Atom, ptr %atoms, i64 %idxprom3, !dbg !204
  %a.sroa.0.0.copyload = load double, ptr %arrayidx4, align 8, !dbg !204, !tbaa.struct !205
  %a.sroa.4.0.arrayidx4.sroa_idx = getelementptr inbounds i8, ptr %arrayidx4, i64 8, !dbg !204
  %a.sroa.4.0.copyload = load double, ptr %a.sroa.4.0.arrayidx4.sroa_idx, align 8, !dbg !204, !tbaa.struct !202
  %a.sroa.5.0.arrayidx4.sroa_idx = getelementptr inbounds i8, ptr %arrayidx4, i64 16, !dbg !204
  %a.sroa.5.0.copyload = load double, ptr %a.sroa.5.0.arrayidx4.sroa_idx, align 8, !dbg !204, !tbaa.struct !203
  %idxprom5 = sext i32 %bond.sroa.4.0.copyload to i64, !dbg !206
  %arrayidx6 = getelementptr inbounds %struct.Atom, ptr %atoms, i64 %idxprom5, !dbg !206
  %b.sroa.0.0.copyload = load double, ptr %arrayidx6, align 8, !dbg !206, !tbaa.struct !205
  %b.sroa.4.0.arrayidx6.sroa_idx = getelementptr inbounds i8, ptr %arrayidx6, i64 8, !dbg !206
  %b.sroa.4.0.copyload = load double, ptr %b.sroa.4.0.arrayidx6.sroa_idx, align 8, !dbg !206, !tbaa.struct !202
  %b.sroa.5.0.arrayidx6.sroa_idx = getelementptr inbounds i8, ptr %arrayidx6, i64 16, !dbg !206
  %b.sroa.5.0.copyload = load double, ptr %b.sroa.5.0.arrayidx6.sroa_idx, align 8, !dbg !206, !tbaa.struct !203
  %sub = fsub contract double %a.sroa.0.0.copyload, %b.sroa.0.0.copyload, !dbg !207
  %sub9 = fsub contract double %a.sroa.4.0.copyload, %b.sroa.4.0.copyload, !dbg !208
  %sub11 = fsub contract double %a.sroa.5.0.copyload, %b.sroa.5.0.copyload, !dbg !209
  %mul12 = fmul contract double %sub, %sub, !dbg !210
  %mul13 = fmul contract double %sub9, %sub9, !dbg !211
  %add14 = fadd contract double %mul12, %mul13, !dbg !212
  %mul15 = fmul contract double %sub11, %sub11, !dbg !213
  %add16 = fadd contract double %add14, %mul15, !dbg !214
  %call.i = tail call contract double @__nv_sqrt(double noundef %add16) #7, !dbg !215
  %sub18 = fsub contract double %call.i, %bond.sroa.6.0.copyload, !dbg !216
  %mul19 = fmul contract double %bond.sroa.5.0.copyload, 5.000000e-01, !dbg !217
  %mul20 = fmul contract double %mul19, %sub18, !dbg !218
  %mul21 = fmul contract double %sub18, %mul20, !dbg !219
  %call.i33 = tail call i32 @__nv_isfinited(double noundef %mul21) #7, !dbg !220
  %tobool.i.not = icmp eq i32 %call.i33, 0, !dbg !220
  br i1 %tobool.i.not, label %cleanup, label %if.then23, !dbg !220

if.then23:                                        ; preds = %if.end
  %3 = atomicrmw fadd ptr %energy, double %mul21 seq_cst, align 8, !dbg !221
  br label %cleanup, !dbg !221

cleanup:                                          ; preds = %if.end, %if.then23, %entry
  ret void, !dbg !222
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.tid.y() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.y() #4

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare float @llvm.nvvm.shfl.sync.down.f32(i32, float, i32, i32) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x() #4

; Function Attrs: convergent nounwind
declare dso_local float @__nv_powif(float noundef, i32 noundef) local_unnamed_addr #6

; Function Attrs: convergent nounwind
declare dso_local double @__nv_sqrt(double noundef) local_unnamed_addr #6

; Function Attrs: convergent nounwind
declare dso_local i32 @__nv_isfinited(double noundef) local_unnamed_addr #6

attributes #0 = { argmemonly mustprogress nofree norecurse nosync nounwind willreturn "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #1 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #2 = { convergent nocallback nounwind }
attributes #3 = { convergent mustprogress nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #4 = { mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #5 = { convergent inaccessiblememonly nocallback nounwind }
attributes #6 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #7 = { convergent nounwind }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2, !3, !4, !5, !6, !7}
!llvm.module.flags = !{!8, !9, !10, !11, !12}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tests/kernels/classics.cu", directory: ".")
!2 = !{ptr @_Z5saxpyifPKfPf, !"kernel", i32 1}
!3 = !{ptr @_Z6matmulPKfS0_Pfi, !"kernel", i32 1}
!4 = !{ptr @_Z6reducePKfPfi, !"kernel", i32 1}
!5 = !{ptr @_Z9histogramPKhiPi, !"kernel", i32 1}
!6 = !{ptr @_Z5powerPfii, !"kernel", i32 1}
!7 = !{ptr @_Z11bond_energyPK4AtomPK4BondiPd, !"kernel", i32 1}
!8 = !{i32 7, !"Dwarf Version", i32 2}
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = !{i32 1, !"wchar_size", i32 4}
!11 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!12 = !{i32 7, !"frame-pointer", i32 2}
!13 = distinct !DISubprogram(name: "saxpy", scope: !1, file: !1, line: 3, type: !14, scopeLine: 3, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!14 = !DISubroutineType(types: !15)
!15 = !{}
!16 = !DILocation(line: 66, column: 3, scope: !17, inlinedAt: !19)
!17 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !18, file: !18, line: 66, type: !14, scopeLine: 66, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!18 = !DIFile(filename: "clang/include/__clang_cuda_builtin_vars.h", directory: "")
!19 = distinct !DILocation(line: 4, column: 13, scope: !13)
!20 = !DILocation(line: 79, column: 3, scope: !21, inlinedAt: !22)
!21 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !18, file: !18, line: 79, type: !14, scopeLine: 79, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!22 = distinct !DILocation(line: 4, column: 26, scope: !13)
!23 = !DILocation(line: 4, column: 24, scope: !13)
!24 = !DILocation(line: 53, column: 3, scope: !25, inlinedAt: !26)
!25 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !18, file: !18, line: 53, type: !14, scopeLine: 53, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!26 = distinct !DILocation(line: 4, column: 39, scope: !13)
!27 = !DILocation(line: 4, column: 37, scope: !13)
!28 = !DILocation(line: 5, column: 11, scope: !13)
!29 = !DILocation(line: 5, column: 9, scope: !13)
!30 = !DILocation(line: 5, column: 27, scope: !13)
!31 = !{!32, !32, i64 0}
!32 = !{!"float", !33, i64 0}
!33 = !{!"omnipotent char", !34, i64 0}
!34 = !{!"Simple C++ TBAA"}
!35 = !DILocation(line: 5, column: 25, scope: !13)
!36 = !DILocation(line: 5, column: 34, scope: !13)
!37 = !DILocation(line: 5, column: 32, scope: !13)
!38 = !DILocation(line: 5, column: 21, scope: !13)
!39 = !DILocation(line: 5, column: 16, scope: !13)
!40 = !DILocation(line: 6, column: 1, scope: !13)
!41 = distinct !DISubprogram(name: "matmul", scope: !1, file: !1, line: 10, type: !14, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!42 = !DILocation(line: 53, column: 3, scope: !25, inlinedAt: !43)
!43 = distinct !DILocation(line: 12, column: 13, scope: !41)
!44 = !DILocation(line: 54, column: 3, scope: !45, inlinedAt: !46)
!45 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !18, file: !18, line: 54, type: !14, scopeLine: 54, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!46 = distinct !DILocation(line: 12, column: 30, scope: !41)
!47 = !DILocation(line: 67, column: 3, scope: !48, inlinedAt: !49)
!48 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !18, file: !18, line: 67, type: !14, scopeLine: 67, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!49 = distinct !DILocation(line: 13, column: 15, scope: !41)
!50 = !DILocation(line: 13, column: 26, scope: !41)
!51 = !DILocation(line: 13, column: 33, scope: !41)
!52 = !DILocation(line: 66, column: 3, scope: !17, inlinedAt: !53)
!53 = distinct !DILocation(line: 13, column: 47, scope: !41)
!54 = !DILocation(line: 13, column: 58, scope: !41)
!55 = !DILocation(line: 13, column: 65, scope: !41)
!56 = !DILocation(line: 15, column: 31, scope: !41)
!57 = !DILocation(line: 15, column: 5, scope: !41)
!58 = !DILocation(line: 19, column: 47, scope: !41)
!59 = !DILocation(line: 14, column: 11, scope: !41)
!60 = !DILocation(line: 22, column: 13, scope: !41)
!61 = !DILocation(line: 22, column: 17, scope: !41)
!62 = !DILocation(line: 16, column: 32, scope: !41)
!63 = !DILocation(line: 16, column: 69, scope: !41)
!64 = !DILocation(line: 16, column: 51, scope: !41)
!65 = !DILocation(line: 16, column: 24, scope: !41)
!66 = !DILocation(line: 16, column: 22, scope: !41)
!67 = !DILocation(line: 17, column: 35, scope: !41)
!68 = !DILocation(line: 17, column: 44, scope: !41)
!69 = !DILocation(line: 17, column: 48, scope: !41)
!70 = !DILocation(line: 17, column: 24, scope: !41)
!71 = !DILocation(line: 17, column: 68, scope: !41)
!72 = !DILocation(line: 17, column: 72, scope: !41)
!73 = !DILocation(line: 17, column: 54, scope: !41)
!74 = !DILocation(line: 17, column: 22, scope: !41)
!75 = !DILocation(line: 18, column: 9, scope: !41)
!76 = !DILocation(line: 19, column: 62, scope: !41)
!77 = !DILocation(line: 19, column: 60, scope: !41)
!78 = !DILocation(line: 19, column: 44, scope: !41)
!79 = !DILocation(line: 20, column: 9, scope: !41)
!80 = !DILocation(line: 15, column: 42, scope: !41)
!81 = distinct !{!81, !57, !82, !83}
!82 = !DILocation(line: 21, column: 5, scope: !41)
!83 = !{!"llvm.loop.mustprogress"}
!84 = !DILocation(line: 22, column: 38, scope: !41)
!85 = !DILocation(line: 22, column: 42, scope: !41)
!86 = !DILocation(line: 22, column: 32, scope: !41)
!87 = !DILocation(line: 22, column: 52, scope: !41)
!88 = !DILocation(line: 23, column: 1, scope: !41)
!89 = distinct !DISubprogram(name: "warp_sum", scope: !1, file: !1, line: 25, type: !14, scopeLine: 25, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!90 = !DILocation(line: 27, column: 18, scope: !89)
!91 = !DILocation(line: 27, column: 15, scope: !89)
!92 = !DILocation(line: 28, column: 5, scope: !89)
!93 = distinct !DISubprogram(name: "reduce", scope: !1, file: !1, line: 31, type: !14, scopeLine: 31, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!94 = !DILocation(line: 66, column: 3, scope: !17, inlinedAt: !95)
!95 = distinct !DILocation(line: 34, column: 18, scope: !93)
!96 = !DILocation(line: 79, column: 3, scope: !21, inlinedAt: !97)
!97 = distinct !DILocation(line: 34, column: 31, scope: !93)
!98 = !DILocation(line: 34, column: 29, scope: !93)
!99 = !DILocation(line: 53, column: 3, scope: !25, inlinedAt: !100)
!100 = distinct !DILocation(line: 34, column: 44, scope: !93)
!101 = !DILocation(line: 34, column: 42, scope: !93)
!102 = !DILocation(line: 34, column: 59, scope: !93)
!103 = !DILocation(line: 34, column: 5, scope: !93)
!104 = !DILocation(line: 0, scope: !93)
!105 = !DILocation(line: 27, column: 18, scope: !89, inlinedAt: !106)
!106 = distinct !DILocation(line: 36, column: 11, scope: !93)
!107 = !DILocation(line: 27, column: 15, scope: !89, inlinedAt: !106)
!108 = !DILocation(line: 37, column: 21, scope: !93)
!109 = !DILocation(line: 37, column: 26, scope: !93)
!110 = !DILocation(line: 37, column: 9, scope: !93)
!111 = !DILocation(line: 35, column: 16, scope: !93)
!112 = !DILocation(line: 35, column: 13, scope: !93)
!113 = !DILocation(line: 34, column: 66, scope: !93)
!114 = distinct !{!114, !103, !115, !83}
!115 = !DILocation(line: 35, column: 19, scope: !93)
!116 = !DILocation(line: 37, column: 52, scope: !93)
!117 = !DILocation(line: 37, column: 32, scope: !93)
!118 = !DILocation(line: 37, column: 58, scope: !93)
!119 = !DILocation(line: 38, column: 5, scope: !93)
!120 = !DILocation(line: 39, column: 21, scope: !93)
!121 = !DILocation(line: 39, column: 9, scope: !93)
!122 = !DILocation(line: 40, column: 45, scope: !93)
!123 = !DILocation(line: 40, column: 32, scope: !93)
!124 = !DILocation(line: 40, column: 20, scope: !93)
!125 = !DILocation(line: 40, column: 52, scope: !93)
!126 = !DILocation(line: 27, column: 18, scope: !89, inlinedAt: !127)
!127 = distinct !DILocation(line: 40, column: 11, scope: !93)
!128 = !DILocation(line: 27, column: 15, scope: !89, inlinedAt: !127)
!129 = !DILocation(line: 41, column: 21, scope: !93)
!130 = !DILocation(line: 41, column: 9, scope: !93)
!131 = !DILocation(line: 41, column: 27, scope: !93)
!132 = !DILocation(line: 42, column: 1, scope: !93)
!133 = distinct !DISubprogram(name: "histogram", scope: !1, file: !1, line: 44, type: !14, scopeLine: 44, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!134 = !DILocation(line: 53, column: 3, scope: !25, inlinedAt: !135)
!135 = distinct !DILocation(line: 46, column: 18, scope: !133)
!136 = !DILocation(line: 46, column: 33, scope: !133)
!137 = !DILocation(line: 0, scope: !133)
!138 = !DILocation(line: 46, column: 5, scope: !133)
!139 = !DILocation(line: 47, column: 5, scope: !133)
!140 = !DILocation(line: 66, column: 3, scope: !17, inlinedAt: !141)
!141 = distinct !DILocation(line: 48, column: 18, scope: !133)
!142 = !DILocation(line: 48, column: 29, scope: !133)
!143 = !DILocation(line: 48, column: 42, scope: !133)
!144 = !DILocation(line: 48, column: 59, scope: !133)
!145 = !DILocation(line: 48, column: 5, scope: !133)
!146 = !DILocation(line: 46, column: 57, scope: !133)
!147 = !DILocation(line: 46, column: 66, scope: !133)
!148 = !{!149, !149, i64 0}
!149 = !{!"int", !33, i64 0}
!150 = !DILocation(line: 46, column: 42, scope: !133)
!151 = distinct !{!151, !138, !152, !83}
!152 = !DILocation(line: 46, column: 68, scope: !133)
!153 = !DILocation(line: 50, column: 5, scope: !133)
!154 = !DILocation(line: 51, column: 5, scope: !133)
!155 = !DILocation(line: 49, column: 26, scope: !133)
!156 = !{!33, !33, i64 0}
!157 = !DILocation(line: 49, column: 20, scope: !133)
!158 = !DILocation(line: 49, column: 9, scope: !133)
!159 = !DILocation(line: 48, column: 66, scope: !133)
!160 = distinct !{!160, !145, !161, !83}
!161 = !DILocation(line: 49, column: 38, scope: !133)
!162 = !DILocation(line: 52, column: 1, scope: !133)
!163 = !DILocation(line: 51, column: 68, scope: !133)
!164 = !DILocation(line: 51, column: 79, scope: !133)
!165 = !DILocation(line: 51, column: 57, scope: !133)
!166 = !DILocation(line: 51, column: 42, scope: !133)
!167 = !DILocation(line: 51, column: 33, scope: !133)
!168 = distinct !{!168, !154, !169, !83}
!169 = !DILocation(line: 51, column: 87, scope: !133)
!170 = distinct !DISubprogram(name: "power", scope: !1, file: !1, line: 54, type: !14, scopeLine: 54, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!171 = !DILocation(line: 66, column: 3, scope: !17, inlinedAt: !172)
!172 = distinct !DILocation(line: 55, column: 13, scope: !170)
!173 = !DILocation(line: 79, column: 3, scope: !21, inlinedAt: !174)
!174 = distinct !DILocation(line: 55, column: 26, scope: !170)
!175 = !DILocation(line: 55, column: 24, scope: !170)
!176 = !DILocation(line: 53, column: 3, scope: !25, inlinedAt: !177)
!177 = distinct !DILocation(line: 55, column: 39, scope: !170)
!178 = !DILocation(line: 55, column: 37, scope: !170)
!179 = !DILocation(line: 56, column: 11, scope: !170)
!180 = !DILocation(line: 56, column: 9, scope: !170)
!181 = !DILocation(line: 56, column: 27, scope: !170)
!182 = !DILocation(line: 56, column: 23, scope: !170)
!183 = !DILocation(line: 56, column: 21, scope: !170)
!184 = !DILocation(line: 56, column: 16, scope: !170)
!185 = !DILocation(line: 57, column: 1, scope: !170)
!186 = distinct !DISubprogram(name: "bond_energy", scope: !1, file: !1, line: 68, type: !14, scopeLine: 68, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !15)
!187 = !DILocation(line: 66, column: 3, scope: !17, inlinedAt: !188)
!188 = distinct !DILocation(line: 69, column: 13, scope: !186)
!189 = !DILocation(line: 79, column: 3, scope: !21, inlinedAt: !190)
!190 = distinct !DILocation(line: 69, column: 26, scope: !186)
!191 = !DILocation(line: 69, column: 24, scope: !186)
!192 = !DILocation(line: 53, column: 3, scope: !25, inlinedAt: !193)
!193 = distinct !DILocation(line: 69, column: 39, scope: !186)
!194 = !DILocation(line: 69, column: 37, scope: !186)
!195 = !DILocation(line: 70, column: 11, scope: !186)
!196 = !DILocation(line: 70, column: 9, scope: !186)
!197 = !DILocation(line: 71, column: 17, scope: !186)
!198 = !{i64 0, i64 4, !148, i64 4, i64 4, !148, i64 8, i64 8, !199, i64 16, i64 8, !199}
!199 = !{!200, !200, i64 0}
!200 = !{!"double", !33, i64 0}
!201 = !{i64 0, i64 4, !148, i64 4, i64 8, !199, i64 12, i64 8, !199}
!202 = !{i64 0, i64 8, !199, i64 8, i64 8, !199}
!203 = !{i64 0, i64 8, !199}
!204 = !DILocation(line: 72, column: 14, scope: !186)
!205 = !{i64 0, i64 8, !199, i64 8, i64 8, !199, i64 16, i64 8, !199}
!206 = !DILocation(line: 72, column: 37, scope: !186)
!207 = !DILocation(line: 73, column: 21, scope: !186)
!208 = !DILocation(line: 73, column: 37, scope: !186)
!209 = !DILocation(line: 73, column: 53, scope: !186)
!210 = !DILocation(line: 74, column: 30, scope: !186)
!211 = !DILocation(line: 74, column: 40, scope: !186)
!212 = !DILocation(line: 74, column: 35, scope: !186)
!213 = !DILocation(line: 74, column: 50, scope: !186)
!214 = !DILocation(line: 74, column: 45, scope: !186)
!215 = !DILocation(line: 74, column: 22, scope: !186)
!216 = !DILocation(line: 74, column: 56, scope: !186)
!217 = !DILocation(line: 75, column: 23, scope: !186)
!218 = !DILocation(line: 75, column: 40, scope: !186)
!219 = !DILocation(line: 75, column: 50, scope: !186)
!220 = !DILocation(line: 76, column: 9, scope: !186)
!221 = !DILocation(line: 76, column: 25, scope: !186)
!222 = !DILocation(line: 77, column: 1, scope: !186)
