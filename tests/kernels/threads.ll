; ModuleID = 'tests/kernels/threads.cu'
source_filename = "tests/kernels/threads.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Pair = type { [4 x i32] }
%printf_args = type { i32, i32, double, i32, ptr, i64, i32, double }

@numbers = external dso_local local_unnamed_addr addrspace(3) global [0 x i32], align 4
@_ZZ4scanE4sums = internal unnamed_addr addrspace(3) global [2 x [256 x i32]] undef, align 4
@_ZZ7dwindleE4last = internal unnamed_addr addrspace(3) global [64 x i32] undef, align 4
@_ZZ17barriers_in_callsE6buffer = internal addrspace(3) global [64 x i32] undef, align 4
@__const.barriers_in_calls.pair = private unnamed_addr constant %struct.Pair { [4 x i32] [i32 1, i32 2, i32 3, i32 4] }, align 4
@_ZZ19old_style_reductionE1s = internal addrspace(3) global [64 x i32] undef, align 4
@_ZZ7atomicsE8in_block = internal addrspace(3) global i32 undef, align 4
@.str = private unnamed_addr constant [17 x i8] c"threadIdx.x != 5\00", align 1
@.str1 = private unnamed_addr constant [25 x i8] c"tests/kernels/threads.cu\00", align 1
@__func__.checked = private unnamed_addr constant [8 x i8] c"checked\00", align 1
@.str2 = private unnamed_addr constant [46 x i8] c"[%5d|%-4x|%+.2e|%c|%7.3s|%%|%llu|%hd|%05.1f]\0A\00", align 1

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @reverse_blocks(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !24 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !27
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x(), !dbg !31
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y(), !dbg !34
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.nctaid.y(), !dbg !37
  %4 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z(), !dbg !40
  %mul = mul i32 %3, %4, !dbg !43
  %add = add i32 %mul, %2, !dbg !44
  %mul5 = mul i32 %add, %1, !dbg !45
  %add6 = add i32 %mul5, %0, !dbg !46
  %5 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !47
  %6 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.y(), !dbg !50
  %mul9 = mul i32 %5, %6, !dbg !53
  %7 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.z(), !dbg !54
  %mul11 = mul i32 %mul9, %7, !dbg !53
  %mul12 = mul i32 %add6, %mul11, !dbg !57
  %8 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !58
  %9 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.y(), !dbg !61
  %10 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.z(), !dbg !64
  %mul18 = mul i32 %6, %10, !dbg !67
  %add19 = add i32 %mul18, %9, !dbg !67
  %mul20 = mul i32 %add19, %5, !dbg !67
  %add21 = add i32 %mul20, %8, !dbg !67
  %add22 = add i32 %mul12, %add21, !dbg !68
  %idxprom = zext i32 %add21 to i64, !dbg !69
  %arrayidx = getelementptr inbounds [0 x i32], ptr addrspacecast (ptr addrspace(3) @numbers to ptr), i64 0, i64 %idxprom, !dbg !69
  store i32 %add22, ptr %arrayidx, align 4, !dbg !70, !tbaa !71
  tail call void @llvm.nvvm.barrier0(), !dbg !75
  %11 = xor i32 %add21, -1, !dbg !76
  %sub46 = add i32 %mul11, %11, !dbg !76
  %idxprom47 = zext i32 %sub46 to i64, !dbg !77
  %arrayidx48 = getelementptr inbounds [0 x i32], ptr addrspacecast (ptr addrspace(3) @numbers to ptr), i64 0, i64 %idxprom47, !dbg !77
  %12 = load i32, ptr %arrayidx48, align 4, !dbg !77, !tbaa !71
  %idxprom65 = zext i32 %add22 to i64, !dbg !78
  %arrayidx66 = getelementptr inbounds i32, ptr %out, i64 %idxprom65, !dbg !78
  store i32 %12, ptr %arrayidx66, align 4, !dbg !79, !tbaa !71
  ret void, !dbg !80
}

; Function Attrs: argmemonly mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #1

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier0() #2

; Function Attrs: argmemonly mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #1

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @scan(ptr nocapture noundef %x, i32 noundef %n) local_unnamed_addr #0 !dbg !81 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !82
  %cmp.not = icmp slt i32 %0, %n, !dbg !84
  br i1 %cmp.not, label %if.end, label %cleanup, !dbg !85

if.end:                                           ; preds = %entry
  %idxprom = sext i32 %0 to i64, !dbg !86
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %idxprom, !dbg !86
  %1 = load i32, ptr %arrayidx, align 4, !dbg !86, !tbaa !71
  %arrayidx2 = getelementptr inbounds [256 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ4scanE4sums to ptr), i64 0, i64 %idxprom, !dbg !87
  store i32 %1, ptr %arrayidx2, align 4, !dbg !88, !tbaa !71
  %cmp348 = icmp sgt i32 %n, 1, !dbg !89
  br i1 %cmp348, label %for.body, label %for.cond.cleanup, !dbg !90

for.cond.cleanup:                                 ; preds = %cond.end, %if.end
  %2 = phi i32 [ %1, %if.end ], [ %cond, %cond.end ], !dbg !91
  store i32 %2, ptr %arrayidx, align 4, !dbg !92, !tbaa !71
  br label %cleanup, !dbg !93

for.body:                                         ; preds = %if.end, %cond.end
  %step.050 = phi i32 [ %mul, %cond.end ], [ 1, %if.end ]
  %from.049 = phi i32 [ %xor, %cond.end ], [ 0, %if.end ]
  tail call void @llvm.nvvm.barrier0(), !dbg !94
  %cmp4.not = icmp slt i32 %0, %step.050, !dbg !95
  %idxprom13 = zext i32 %from.049 to i64
  %arrayidx16 = getelementptr inbounds [2 x [256 x i32]], ptr addrspacecast (ptr addrspace(3) @_ZZ4scanE4sums to ptr), i64 0, i64 %idxprom13, i64 %idxprom, !dbg !96
  %3 = load i32, ptr %arrayidx16, align 4, !dbg !96, !tbaa !71
  br i1 %cmp4.not, label %cond.end, label %cond.true, !dbg !97

cond.true:                                        ; preds = %for.body
  %sub = sub nsw i32 %0, %step.050, !dbg !98
  %idxprom11 = sext i32 %sub to i64, !dbg !99
  %arrayidx12 = getelementptr inbounds [2 x [256 x i32]], ptr addrspacecast (ptr addrspace(3) @_ZZ4scanE4sums to ptr), i64 0, i64 %idxprom13, i64 %idxprom11, !dbg !99
  %4 = load i32, ptr %arrayidx12, align 4, !dbg !99, !tbaa !71
  %add = add nsw i32 %4, %3, !dbg !100
  br label %cond.end, !dbg !97

cond.end:                                         ; preds = %for.body, %cond.true
  %cond = phi i32 [ %add, %cond.true ], [ %3, %for.body ], !dbg !97
  %xor = xor i32 %from.049, 1, !dbg !101
  %idxprom17 = zext i32 %xor to i64
  %arrayidx20 = getelementptr inbounds [2 x [256 x i32]], ptr addrspacecast (ptr addrspace(3) @_ZZ4scanE4sums to ptr), i64 0, i64 %idxprom17, i64 %idxprom, !dbg !102
  store i32 %cond, ptr %arrayidx20, align 4, !dbg !103, !tbaa !71
  %mul = shl nsw i32 %step.050, 1, !dbg !104
  %cmp3 = icmp slt i32 %mul, %n, !dbg !89
  br i1 %cmp3, label %for.body, label %for.cond.cleanup, !dbg !90, !llvm.loop !105

cleanup:                                          ; preds = %entry, %for.cond.cleanup
  ret void, !dbg !93
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @dwindle(ptr nocapture noundef writeonly %out, ptr nocapture noundef readonly %rounds) local_unnamed_addr #0 !dbg !108 {
entry:
  %0 = load i32, ptr %rounds, align 4, !dbg !109, !tbaa !71
  %cmp36 = icmp sgt i32 %0, 0, !dbg !110
  br i1 %cmp36, label %for.body.lr.ph, label %cleanup, !dbg !111

for.body.lr.ph:                                   ; preds = %entry
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !112
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !114
  %.fr = freeze i32 %2, !dbg !111
  %idxprom = zext i32 %.fr to i64
  %arrayidx = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ7dwindleE4last to ptr), i64 0, i64 %idxprom
  %div32 = lshr i32 %.fr, 1
  %idxprom4 = zext i32 %div32 to i64
  %arrayidx5 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ7dwindleE4last to ptr), i64 0, i64 %idxprom4
  %rem = urem i32 %.fr, 3
  %cmp733.not = icmp eq i32 %rem, 0
  %arrayidx12 = getelementptr inbounds i32, ptr %out, i64 %idxprom
  %3 = xor i32 %.fr, -1, !dbg !111
  %4 = add i32 %1, %3, !dbg !111
  %5 = urem i32 %.fr, 3, !dbg !111
  %6 = add nsw i32 %5, -1, !dbg !111
  %7 = icmp ult i32 %6, 7
  br label %for.body, !dbg !111

for.body:                                         ; preds = %for.body.lr.ph, %for.cond.cleanup8
  %round.039 = phi i32 [ 0, %for.body.lr.ph ], [ %inc14, %for.cond.cleanup8 ]
  %b.038 = phi i32 [ 100, %for.body.lr.ph ], [ %sum.0.lcssa, %for.cond.cleanup8 ]
  %a.037 = phi i32 [ %.fr, %for.body.lr.ph ], [ %b.038, %for.cond.cleanup8 ]
  %exitcond40 = icmp eq i32 %round.039, %4, !dbg !116
  br i1 %exitcond40, label %cleanup, label %if.end, !dbg !117

if.end:                                           ; preds = %for.body
  store i32 %a.037, ptr %arrayidx, align 4, !dbg !118, !tbaa !71
  tail call void @llvm.nvvm.barrier0(), !dbg !119
  %8 = load i32, ptr %arrayidx5, align 4, !dbg !120, !tbaa !71
  %add = add i32 %8, %a.037, !dbg !121
  br i1 %cmp733.not, label %for.cond.cleanup8, label %for.body9.preheader, !dbg !122

for.body9.preheader:                              ; preds = %if.end
  br i1 %7, label %for.body9.epil.preheader, label %for.body9, !dbg !122

for.body9.epil.preheader:                         ; preds = %for.body9.preheader, %for.body9
  %add10.lcssa.ph = phi i32 [ undef, %for.body9.preheader ], [ %add10.7, %for.body9 ]
  %sum.034.unr = phi i32 [ %add, %for.body9.preheader ], [ %add10.7, %for.body9 ]
  br label %for.body9.epil, !dbg !122

for.body9.epil:                                   ; preds = %for.body9.epil, %for.body9.epil.preheader
  %sum.034.epil = phi i32 [ %add10.epil, %for.body9.epil ], [ %sum.034.unr, %for.body9.epil.preheader ]
  %epil.iter = phi i32 [ %epil.iter.next, %for.body9.epil ], [ 0, %for.body9.epil.preheader ]
  %mul.epil = mul i32 %sum.034.epil, 3, !dbg !123
  %add10.epil = add i32 %mul.epil, 1, !dbg !124
  %epil.iter.next = add i32 %epil.iter, 1, !dbg !122
  %epil.iter.cmp.not = icmp eq i32 %epil.iter.next, %rem, !dbg !122
  br i1 %epil.iter.cmp.not, label %for.cond.cleanup8, label %for.body9.epil, !dbg !122, !llvm.loop !125

for.cond.cleanup8:                                ; preds = %for.body9.epil, %if.end
  %sum.0.lcssa = phi i32 [ %add, %if.end ], [ %add10.epil, %for.body9.epil ], !dbg !127
  %xor = xor i32 %sum.0.lcssa, %b.038, !dbg !128
  store i32 %xor, ptr %arrayidx12, align 4, !dbg !129, !tbaa !71
  tail call void @llvm.nvvm.barrier0(), !dbg !130
  %inc14 = add nuw nsw i32 %round.039, 1, !dbg !131
  %9 = load i32, ptr %rounds, align 4, !dbg !109, !tbaa !71
  %cmp = icmp slt i32 %inc14, %9, !dbg !110
  br i1 %cmp, label %for.body, label %cleanup, !dbg !111, !llvm.loop !132

for.body9:                                        ; preds = %for.body9.preheader, %for.body9
  %sum.034 = phi i32 [ %add10.7, %for.body9 ], [ %add, %for.body9.preheader ]
  %niter = phi i32 [ %niter.next.7, %for.body9 ], [ 0, %for.body9.preheader ]
  %10 = mul i32 %sum.034, 6561, !dbg !123
  %add10.7 = add i32 %10, 3280, !dbg !124
  %niter.next.7 = add i32 %niter, 8, !dbg !122
  %niter.ncmp.7 = icmp eq i32 %niter.next.7, 0, !dbg !122
  br i1 %niter.ncmp.7, label %for.body9.epil.preheader, label %for.body9, !dbg !122, !llvm.loop !134

cleanup:                                          ; preds = %for.cond.cleanup8, %for.body, %entry
  ret void, !dbg !136
}

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local i32 @rotate(ptr nocapture noundef %buffer, ptr nocapture noundef byval(%struct.Pair) align 4 %pair, i32 noundef %index) local_unnamed_addr #3 !dbg !137 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !138
  %idxprom = sext i32 %index to i64, !dbg !140
  %arrayidx = getelementptr inbounds [4 x i32], ptr %pair, i64 0, i64 %idxprom, !dbg !140
  %1 = load i32, ptr %arrayidx, align 4, !dbg !141, !tbaa !71
  %add = add i32 %1, %0, !dbg !141
  %idxprom5 = zext i32 %0 to i64, !dbg !142
  %arrayidx6 = getelementptr inbounds i32, ptr %buffer, i64 %idxprom5, !dbg !142
  store i32 %add, ptr %arrayidx6, align 4, !dbg !143, !tbaa !71
  tail call void @llvm.nvvm.barrier0(), !dbg !144
  %add8 = add i32 %0, 1, !dbg !145
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !146
  %rem = urem i32 %add8, %2, !dbg !148
  %idxprom10 = zext i32 %rem to i64, !dbg !149
  %arrayidx11 = getelementptr inbounds i32, ptr %buffer, i64 %idxprom10, !dbg !149
  %3 = load i32, ptr %arrayidx11, align 4, !dbg !149, !tbaa !71
  tail call void @llvm.nvvm.barrier0(), !dbg !150
  %add15 = add nsw i32 %3, %add, !dbg !151
  ret i32 %add15, !dbg !152
}

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local i32 @tree_sum(ptr nocapture noundef %buffer, i32 noundef %count) local_unnamed_addr #3 !dbg !153 {
entry:
  %cmp = icmp eq i32 %count, 1, !dbg !154
  br i1 %cmp, label %if.then, label %if.end, !dbg !155

if.then:                                          ; preds = %entry
  %0 = load i32, ptr %buffer, align 4, !dbg !156, !tbaa !71
  br label %common.ret21

if.end:                                           ; preds = %entry
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !157
  %div = sdiv i32 %count, 2, !dbg !159
  %cmp1 = icmp ult i32 %1, %div, !dbg !160
  br i1 %cmp1, label %if.then2, label %if.end10, !dbg !161

if.then2:                                         ; preds = %if.end
  %idxprom7 = zext i32 %1 to i64, !dbg !162
  %arrayidx8 = getelementptr inbounds i32, ptr %buffer, i64 %idxprom7, !dbg !162
  %add = add i32 %div, %1, !dbg !163
  %idxprom = zext i32 %add to i64, !dbg !164
  %arrayidx5 = getelementptr inbounds i32, ptr %buffer, i64 %idxprom, !dbg !164
  %2 = load i32, ptr %arrayidx5, align 4, !dbg !164, !tbaa !71
  %3 = load i32, ptr %arrayidx8, align 4, !dbg !165, !tbaa !71
  %add9 = add nsw i32 %3, %2, !dbg !165
  store i32 %add9, ptr %arrayidx8, align 4, !dbg !165, !tbaa !71
  br label %if.end10, !dbg !162

common.ret21:                                     ; preds = %if.end10, %if.then
  %common.ret21.op = phi i32 [ %0, %if.then ], [ %add13, %if.end10 ]
  ret i32 %common.ret21.op, !dbg !166

if.end10:                                         ; preds = %if.then2, %if.end
  tail call void @llvm.nvvm.barrier0(), !dbg !167
  %call12 = tail call i32 @tree_sum(ptr noundef %buffer, i32 noundef %div) #15, !dbg !168
  %mul = shl nsw i32 %call12, 1, !dbg !169
  %add13 = add nsw i32 %mul, %count, !dbg !170
  br label %common.ret21
}

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local i32 @wait_only(ptr nocapture readnone %buffer, i32 noundef returned %count) local_unnamed_addr #3 !dbg !171 {
entry:
  tail call void @llvm.nvvm.barrier0(), !dbg !172
  ret i32 %count, !dbg !173
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @barriers_in_calls(ptr nocapture noundef %out, i32 noundef %index, i32 noundef %which) local_unnamed_addr #0 !dbg !174 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !175
  %idxprom = zext i32 %0 to i64
  %arrayidx = getelementptr inbounds i32, ptr %out, i64 %idxprom
  %call = tail call i32 @rotate(ptr noundef addrspacecast (ptr addrspace(3) @_ZZ17barriers_in_callsE6buffer to ptr), ptr noundef nonnull byval(%struct.Pair) align 4 @__const.barriers_in_calls.pair, i32 noundef %index) #15, !dbg !176
  %1 = load i32, ptr %arrayidx, align 4, !dbg !177, !tbaa !71
  %add2 = add nsw i32 %1, %call, !dbg !177
  store i32 %add2, ptr %arrayidx, align 4, !dbg !177, !tbaa !71
  %add.1 = add nsw i32 %index, 1, !dbg !178
  %call.1 = tail call i32 @rotate(ptr noundef addrspacecast (ptr addrspace(3) @_ZZ17barriers_in_callsE6buffer to ptr), ptr noundef nonnull byval(%struct.Pair) align 4 @__const.barriers_in_calls.pair, i32 noundef %add.1) #15, !dbg !176
  %2 = load i32, ptr %arrayidx, align 4, !dbg !177, !tbaa !71
  %add2.1 = add nsw i32 %2, %call.1, !dbg !177
  store i32 %add2.1, ptr %arrayidx, align 4, !dbg !177, !tbaa !71
  %arrayidx6 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ17barriers_in_callsE6buffer to ptr), i64 0, i64 %idxprom, !dbg !179
  store i32 %0, ptr %arrayidx6, align 4, !dbg !180, !tbaa !71
  tail call void @llvm.nvvm.barrier0(), !dbg !181
  %tobool.not = icmp eq i32 %which, 0, !dbg !182
  %cond-lvalue = select i1 %tobool.not, ptr @wait_only, ptr @tree_sum, !dbg !182
  %call7 = tail call noundef i32 %cond-lvalue(ptr noundef addrspacecast (ptr addrspace(3) @_ZZ17barriers_in_callsE6buffer to ptr), i32 noundef 64) #15, !dbg !183, !callees !184
  %add9 = add i32 %0, 64, !dbg !185
  %idxprom10 = zext i32 %add9 to i64, !dbg !186
  %arrayidx11 = getelementptr inbounds i32, ptr %out, i64 %idxprom10, !dbg !186
  store i32 %call7, ptr %arrayidx11, align 4, !dbg !187, !tbaa !71
  ret void, !dbg !188
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @counting(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !189 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !190
  %mul = mul nsw i32 %0, 5, !dbg !192
  %idx.ext = sext i32 %mul to i64, !dbg !193
  %add.ptr = getelementptr inbounds i32, ptr %out, i64 %idx.ext, !dbg !193
  %rem = srem i32 %0, 3, !dbg !194
  %cmp = icmp eq i32 %rem, 0, !dbg !195
  %conv = zext i1 %cmp to i32, !dbg !196
  %1 = tail call i32 @llvm.nvvm.barrier0.popc(i32 %conv), !dbg !197
  store i32 %1, ptr %add.ptr, align 4, !dbg !198, !tbaa !71
  %cmp1 = icmp slt i32 %0, 99, !dbg !199
  %conv2 = zext i1 %cmp1 to i32, !dbg !200
  %2 = tail call i32 @llvm.nvvm.barrier0.and(i32 %conv2), !dbg !201
  %arrayidx3 = getelementptr inbounds i32, ptr %add.ptr, i64 1, !dbg !202
  store i32 %2, ptr %arrayidx3, align 4, !dbg !203, !tbaa !71
  %cmp4 = icmp slt i32 %0, 100, !dbg !204
  %conv5 = zext i1 %cmp4 to i32, !dbg !205
  %3 = tail call i32 @llvm.nvvm.barrier0.and(i32 %conv5), !dbg !206
  %arrayidx6 = getelementptr inbounds i32, ptr %add.ptr, i64 2, !dbg !207
  store i32 %3, ptr %arrayidx6, align 4, !dbg !208, !tbaa !71
  %cmp7 = icmp eq i32 %0, 77, !dbg !209
  %conv8 = zext i1 %cmp7 to i32, !dbg !210
  %4 = tail call i32 @llvm.nvvm.barrier0.or(i32 %conv8), !dbg !211
  %arrayidx9 = getelementptr inbounds i32, ptr %add.ptr, i64 3, !dbg !212
  store i32 %4, ptr %arrayidx9, align 4, !dbg !213, !tbaa !71
  %cmp10 = icmp eq i32 %0, 100, !dbg !214
  %conv11 = zext i1 %cmp10 to i32, !dbg !215
  %5 = tail call i32 @llvm.nvvm.barrier0.or(i32 %conv11), !dbg !216
  %arrayidx12 = getelementptr inbounds i32, ptr %add.ptr, i64 4, !dbg !217
  store i32 %5, ptr %arrayidx12, align 4, !dbg !218, !tbaa !71
  ret void, !dbg !219
}

; Function Attrs: convergent nocallback nounwind
declare i32 @llvm.nvvm.barrier0.popc(i32) #2

; Function Attrs: convergent nocallback nounwind
declare i32 @llvm.nvvm.barrier0.and(i32) #2

; Function Attrs: convergent nocallback nounwind
declare i32 @llvm.nvvm.barrier0.or(i32) #2

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @shuffles(ptr nocapture noundef writeonly %out, i32 noundef %lane, i32 noundef %width) local_unnamed_addr #0 !dbg !220 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !221
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !223
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.y(), !dbg !225
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.y(), !dbg !227
  %4 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.z(), !dbg !229
  %mul = mul i32 %3, %4, !dbg !231
  %add = add i32 %mul, %2, !dbg !231
  %mul5 = mul i32 %add, %1, !dbg !231
  %add6 = add i32 %mul5, %0, !dbg !231
  %mul7 = mul i32 %add6, 10, !dbg !232
  %mul17 = shl i32 %add6, 2, !dbg !233
  %idx.ext = zext i32 %mul17 to i64, !dbg !234
  %add.ptr = getelementptr inbounds i32, ptr %out, i64 %idx.ext, !dbg !234
  %.neg.i = mul i32 %width, -256, !dbg !235
  %or.i = add i32 %.neg.i, 8223, !dbg !235
  %5 = tail call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %mul7, i32 %lane, i32 %or.i), !dbg !235
  store i32 %5, ptr %add.ptr, align 4, !dbg !236, !tbaa !71
  %shl.i = add i32 %.neg.i, 8192, !dbg !237
  %6 = tail call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %mul7, i32 %lane, i32 %shl.i), !dbg !237
  %arrayidx20 = getelementptr inbounds i32, ptr %add.ptr, i64 1, !dbg !238
  store i32 %6, ptr %arrayidx20, align 4, !dbg !239, !tbaa !71
  %7 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %mul7, i32 %lane, i32 %or.i), !dbg !240
  %arrayidx22 = getelementptr inbounds i32, ptr %add.ptr, i64 2, !dbg !241
  store i32 %7, ptr %arrayidx22, align 4, !dbg !242, !tbaa !71
  %8 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %mul7, i32 %lane, i32 %or.i), !dbg !243
  %arrayidx24 = getelementptr inbounds i32, ptr %add.ptr, i64 3, !dbg !244
  store i32 %8, ptr %arrayidx24, align 4, !dbg !245, !tbaa !71
  ret void, !dbg !246
}

; Function Attrs: convergent mustprogress nounwind
define dso_local void @vote(ptr nocapture noundef writeonly %own, i32 noundef %mask, i32 noundef %x) local_unnamed_addr #4 !dbg !247 {
entry:
  %cmp = icmp sgt i32 %x, 2, !dbg !248
  %0 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %cmp), !dbg !249
  store i32 %0, ptr %own, align 4, !dbg !250, !tbaa !71
  %cmp1 = icmp sgt i32 %x, -9, !dbg !251
  %1 = tail call i1 @llvm.nvvm.vote.all.sync(i32 %mask, i1 %cmp1), !dbg !252
  %conv = zext i1 %1 to i32, !dbg !252
  %cmp2 = icmp eq i32 %x, 3, !dbg !253
  %2 = tail call i1 @llvm.nvvm.vote.any.sync(i32 %mask, i1 %cmp2), !dbg !254
  %mul = select i1 %2, i32 2, i32 0, !dbg !255
  %add = or i32 %mul, %conv, !dbg !256
  %cmp4 = icmp sgt i32 %x, 0, !dbg !257
  %3 = tail call i1 @llvm.nvvm.vote.uni.sync(i32 %mask, i1 %cmp4), !dbg !258
  %mul6 = select i1 %3, i32 4, i32 0, !dbg !259
  %add7 = or i32 %add, %mul6, !dbg !260
  %arrayidx8 = getelementptr inbounds i32, ptr %own, i64 1, !dbg !261
  store i32 %add7, ptr %arrayidx8, align 4, !dbg !262, !tbaa !71
  %4 = tail call i32 @llvm.nvvm.match.any.sync.i32(i32 %mask, i32 %x), !dbg !263
  %arrayidx9 = getelementptr inbounds i32, ptr %own, i64 2, !dbg !264
  store i32 %4, ptr %arrayidx9, align 4, !dbg !265, !tbaa !71
  %div = sdiv i32 %x, 100, !dbg !266
  %5 = tail call { i32, i1 } @llvm.nvvm.match.all.sync.i32p(i32 %mask, i32 %div), !dbg !267
  %6 = extractvalue { i32, i1 } %5, 1, !dbg !267
  %7 = zext i1 %6 to i32, !dbg !267
  %8 = extractvalue { i32, i1 } %5, 0, !dbg !267
  %add10 = add i32 %8, %7, !dbg !268
  %arrayidx11 = getelementptr inbounds i32, ptr %own, i64 3, !dbg !269
  store i32 %add10, ptr %arrayidx11, align 4, !dbg !270, !tbaa !71
  %9 = tail call i32 @llvm.nvvm.redux.sync.add(i32 %x, i32 %mask), !dbg !271
  %arrayidx12 = getelementptr inbounds i32, ptr %own, i64 4, !dbg !272
  store i32 %9, ptr %arrayidx12, align 4, !dbg !273, !tbaa !71
  %10 = tail call i32 @llvm.nvvm.redux.sync.min(i32 %x, i32 %mask), !dbg !274
  %arrayidx13 = getelementptr inbounds i32, ptr %own, i64 5, !dbg !275
  store i32 %10, ptr %arrayidx13, align 4, !dbg !276, !tbaa !71
  %11 = tail call i32 @llvm.nvvm.redux.sync.umax(i32 %x, i32 %mask), !dbg !277
  %arrayidx14 = getelementptr inbounds i32, ptr %own, i64 6, !dbg !278
  store i32 %11, ptr %arrayidx14, align 4, !dbg !279, !tbaa !71
  %12 = tail call i32 @llvm.nvvm.redux.sync.xor(i32 %x, i32 %mask), !dbg !280
  %arrayidx15 = getelementptr inbounds i32, ptr %own, i64 7, !dbg !281
  store i32 %12, ptr %arrayidx15, align 4, !dbg !282, !tbaa !71
  ret void, !dbg !283
}

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i1 @llvm.nvvm.vote.all.sync(i32, i1) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i1 @llvm.nvvm.vote.any.sync(i32, i1) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i1 @llvm.nvvm.vote.uni.sync(i32, i1) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.match.any.sync.i32(i32, i32) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare { i32, i1 } @llvm.nvvm.match.all.sync.i32p(i32, i32) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.redux.sync.add(i32, i32) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.redux.sync.min(i32, i32) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.redux.sync.umax(i32, i32) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.redux.sync.xor(i32, i32) #5

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @votes(ptr nocapture noundef writeonly %out, ptr nocapture noundef readonly %x, i32 noundef %mask) local_unnamed_addr #0 !dbg !284 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !285
  %1 = shl nuw i32 1, %0, !dbg !287
  %2 = and i32 %1, %mask, !dbg !287
  %tobool.not = icmp eq i32 %2, 0, !dbg !287
  %mul1 = shl nsw i32 %0, 3, !dbg !288
  %idx.ext2 = sext i32 %mul1 to i64, !dbg !288
  %add.ptr3 = getelementptr inbounds i32, ptr %out, i64 %idx.ext2, !dbg !288
  br i1 %tobool.not, label %if.else, label %if.then, !dbg !287

if.then:                                          ; preds = %entry
  %idxprom = sext i32 %0 to i64, !dbg !289
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %idxprom, !dbg !289
  %3 = load i32, ptr %arrayidx, align 4, !dbg !289, !tbaa !71
  %cmp.i = icmp sgt i32 %3, 2, !dbg !290
  %4 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %cmp.i), !dbg !292
  store i32 %4, ptr %add.ptr3, align 4, !dbg !293, !tbaa !71
  %cmp1.i = icmp sgt i32 %3, -9, !dbg !294
  %5 = tail call i1 @llvm.nvvm.vote.all.sync(i32 %mask, i1 %cmp1.i), !dbg !295
  %conv.i = zext i1 %5 to i32, !dbg !295
  %cmp2.i = icmp eq i32 %3, 3, !dbg !296
  %6 = tail call i1 @llvm.nvvm.vote.any.sync(i32 %mask, i1 %cmp2.i), !dbg !297
  %mul.i = select i1 %6, i32 2, i32 0, !dbg !298
  %add.i = or i32 %mul.i, %conv.i, !dbg !299
  %cmp4.i = icmp sgt i32 %3, 0, !dbg !300
  %7 = tail call i1 @llvm.nvvm.vote.uni.sync(i32 %mask, i1 %cmp4.i), !dbg !301
  %mul6.i = select i1 %7, i32 4, i32 0, !dbg !302
  %add7.i = or i32 %add.i, %mul6.i, !dbg !303
  %arrayidx8.i = getelementptr inbounds i32, ptr %add.ptr3, i64 1, !dbg !304
  store i32 %add7.i, ptr %arrayidx8.i, align 4, !dbg !305, !tbaa !71
  %8 = tail call i32 @llvm.nvvm.match.any.sync.i32(i32 %mask, i32 %3), !dbg !306
  %arrayidx9.i = getelementptr inbounds i32, ptr %add.ptr3, i64 2, !dbg !307
  store i32 %8, ptr %arrayidx9.i, align 4, !dbg !308, !tbaa !71
  %div.i = sdiv i32 %3, 100, !dbg !309
  %9 = tail call { i32, i1 } @llvm.nvvm.match.all.sync.i32p(i32 %mask, i32 %div.i), !dbg !310
  %10 = extractvalue { i32, i1 } %9, 1, !dbg !310
  %11 = zext i1 %10 to i32, !dbg !310
  %12 = extractvalue { i32, i1 } %9, 0, !dbg !310
  %add10.i = add i32 %12, %11, !dbg !311
  %arrayidx11.i = getelementptr inbounds i32, ptr %add.ptr3, i64 3, !dbg !312
  store i32 %add10.i, ptr %arrayidx11.i, align 4, !dbg !313, !tbaa !71
  %13 = tail call i32 @llvm.nvvm.redux.sync.add(i32 %3, i32 %mask), !dbg !314
  %arrayidx12.i = getelementptr inbounds i32, ptr %add.ptr3, i64 4, !dbg !315
  store i32 %13, ptr %arrayidx12.i, align 4, !dbg !316, !tbaa !71
  %14 = tail call i32 @llvm.nvvm.redux.sync.min(i32 %3, i32 %mask), !dbg !317
  %arrayidx13.i = getelementptr inbounds i32, ptr %add.ptr3, i64 5, !dbg !318
  store i32 %14, ptr %arrayidx13.i, align 4, !dbg !319, !tbaa !71
  %15 = tail call i32 @llvm.nvvm.redux.sync.umax(i32 %3, i32 %mask), !dbg !320
  %arrayidx14.i = getelementptr inbounds i32, ptr %add.ptr3, i64 6, !dbg !321
  store i32 %15, ptr %arrayidx14.i, align 4, !dbg !322, !tbaa !71
  %16 = tail call i32 @llvm.nvvm.redux.sync.xor(i32 %3, i32 %mask), !dbg !323
  br label %if.end, !dbg !324

if.else:                                          ; preds = %entry
  %neg = xor i32 %mask, -1, !dbg !325
  %idxprom4 = sext i32 %0 to i64, !dbg !326
  %arrayidx5 = getelementptr inbounds i32, ptr %x, i64 %idxprom4, !dbg !326
  %17 = load i32, ptr %arrayidx5, align 4, !dbg !326, !tbaa !71
  %add = add nsw i32 %17, 1, !dbg !327
  %cmp.i14 = icmp sgt i32 %17, 1, !dbg !328
  %18 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 %neg, i1 %cmp.i14), !dbg !330
  store i32 %18, ptr %add.ptr3, align 4, !dbg !331, !tbaa !71
  %cmp1.i15 = icmp sgt i32 %17, -10, !dbg !332
  %19 = tail call i1 @llvm.nvvm.vote.all.sync(i32 %neg, i1 %cmp1.i15), !dbg !333
  %conv.i16 = zext i1 %19 to i32, !dbg !333
  %cmp2.i17 = icmp eq i32 %add, 3, !dbg !334
  %20 = tail call i1 @llvm.nvvm.vote.any.sync(i32 %neg, i1 %cmp2.i17), !dbg !335
  %mul.i18 = select i1 %20, i32 2, i32 0, !dbg !336
  %add.i19 = or i32 %mul.i18, %conv.i16, !dbg !337
  %cmp4.i20 = icmp sgt i32 %17, -1, !dbg !338
  %21 = tail call i1 @llvm.nvvm.vote.uni.sync(i32 %neg, i1 %cmp4.i20), !dbg !339
  %mul6.i21 = select i1 %21, i32 4, i32 0, !dbg !340
  %add7.i22 = or i32 %add.i19, %mul6.i21, !dbg !341
  %arrayidx8.i23 = getelementptr inbounds i32, ptr %add.ptr3, i64 1, !dbg !342
  store i32 %add7.i22, ptr %arrayidx8.i23, align 4, !dbg !343, !tbaa !71
  %22 = tail call i32 @llvm.nvvm.match.any.sync.i32(i32 %neg, i32 %add), !dbg !344
  %arrayidx9.i24 = getelementptr inbounds i32, ptr %add.ptr3, i64 2, !dbg !345
  store i32 %22, ptr %arrayidx9.i24, align 4, !dbg !346, !tbaa !71
  %div.i25 = sdiv i32 %add, 100, !dbg !347
  %23 = tail call { i32, i1 } @llvm.nvvm.match.all.sync.i32p(i32 %neg, i32 %div.i25), !dbg !348
  %24 = extractvalue { i32, i1 } %23, 1, !dbg !348
  %25 = zext i1 %24 to i32, !dbg !348
  %26 = extractvalue { i32, i1 } %23, 0, !dbg !348
  %add10.i26 = add i32 %26, %25, !dbg !349
  %arrayidx11.i27 = getelementptr inbounds i32, ptr %add.ptr3, i64 3, !dbg !350
  store i32 %add10.i26, ptr %arrayidx11.i27, align 4, !dbg !351, !tbaa !71
  %27 = tail call i32 @llvm.nvvm.redux.sync.add(i32 %add, i32 %neg), !dbg !352
  %arrayidx12.i28 = getelementptr inbounds i32, ptr %add.ptr3, i64 4, !dbg !353
  store i32 %27, ptr %arrayidx12.i28, align 4, !dbg !354, !tbaa !71
  %28 = tail call i32 @llvm.nvvm.redux.sync.min(i32 %add, i32 %neg), !dbg !355
  %arrayidx13.i29 = getelementptr inbounds i32, ptr %add.ptr3, i64 5, !dbg !356
  store i32 %28, ptr %arrayidx13.i29, align 4, !dbg !357, !tbaa !71
  %29 = tail call i32 @llvm.nvvm.redux.sync.umax(i32 %add, i32 %neg), !dbg !358
  %arrayidx14.i30 = getelementptr inbounds i32, ptr %add.ptr3, i64 6, !dbg !359
  store i32 %29, ptr %arrayidx14.i30, align 4, !dbg !360, !tbaa !71
  %30 = tail call i32 @llvm.nvvm.redux.sync.xor(i32 %add, i32 %neg), !dbg !361
  br label %if.end

if.end:                                           ; preds = %if.else, %if.then
  %.sink = phi i32 [ %30, %if.else ], [ %16, %if.then ]
  %arrayidx15.i31 = getelementptr inbounds i32, ptr %add.ptr3, i64 7, !dbg !288
  store i32 %.sink, ptr %arrayidx15.i31, align 4, !dbg !288, !tbaa !71
  ret void, !dbg !362
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @active(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !363 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !364
  %rem = and i32 %0, 3, !dbg !366
  %cmp = icmp eq i32 %rem, 1, !dbg !367
  br i1 %cmp, label %return, label %if.end, !dbg !368

if.end:                                           ; preds = %entry
  tail call void @llvm.nvvm.bar.warp.sync(i32 -1), !dbg !369
  %1 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true), !dbg !370
  %2 = tail call i32 asm sideeffect "activemask.b32 $0;", "=r"() #15, !dbg !371, !srcloc !372
  %and = and i32 %2, %1, !dbg !373
  %idxprom = zext i32 %0 to i64, !dbg !374
  %arrayidx = getelementptr inbounds i32, ptr %out, i64 %idxprom, !dbg !374
  store i32 %and, ptr %arrayidx, align 4, !dbg !375, !tbaa !71
  br label %return, !dbg !376

return:                                           ; preds = %entry, %if.end
  ret void, !dbg !376
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.bar.warp.sync(i32) #2

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @stuck(ptr nocapture noundef writeonly %out, i32 noundef %mask) local_unnamed_addr #0 !dbg !377 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !378
  %cmp = icmp ult i32 %0, 16, !dbg !380
  br i1 %cmp, label %if.then, label %if.end, !dbg !381

if.then:                                          ; preds = %entry
  %idxprom = zext i32 %0 to i64, !dbg !382
  %arrayidx = getelementptr inbounds i32, ptr %out, i64 %idxprom, !dbg !382
  %1 = tail call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %mask, i32 %0, i32 0, i32 31), !dbg !383
  store i32 %1, ptr %arrayidx, align 4, !dbg !384, !tbaa !71
  br label %if.end, !dbg !382

if.end:                                           ; preds = %if.then, %entry
  tail call void @llvm.nvvm.barrier0(), !dbg !385
  %arrayidx4 = getelementptr inbounds i32, ptr %out, i64 32, !dbg !386
  store i32 1, ptr %arrayidx4, align 4, !dbg !387, !tbaa !71
  ret void, !dbg !388
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @old_style_reduction(ptr nocapture noundef %x) local_unnamed_addr #0 !dbg !389 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !390
  %idxprom = sext i32 %0 to i64, !dbg !392
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %idxprom, !dbg !392
  %1 = load i32, ptr %arrayidx, align 4, !dbg !392, !tbaa !71
  %arrayidx2 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ19old_style_reductionE1s to ptr), i64 0, i64 %idxprom, !dbg !393
  store volatile i32 %1, ptr %arrayidx2, align 4, !dbg !394, !tbaa !71
  tail call void @llvm.nvvm.barrier0(), !dbg !395
  %cmp = icmp sgt i32 %0, 31, !dbg !396
  br i1 %cmp, label %cleanup, label %for.body.preheader, !dbg !397

for.body.preheader:                               ; preds = %entry
  %add = add nsw i32 %0, 32, !dbg !398
  %idxprom3 = sext i32 %add to i64, !dbg !399
  %arrayidx4 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ19old_style_reductionE1s to ptr), i64 0, i64 %idxprom3, !dbg !399
  %2 = load volatile i32, ptr %arrayidx4, align 4, !dbg !399, !tbaa !71
  %3 = load volatile i32, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add7 = add nsw i32 %3, %2, !dbg !400
  store volatile i32 %add7, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add.1 = add nsw i32 %0, 16, !dbg !398
  %idxprom3.1 = sext i32 %add.1 to i64, !dbg !399
  %arrayidx4.1 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ19old_style_reductionE1s to ptr), i64 0, i64 %idxprom3.1, !dbg !399
  %4 = load volatile i32, ptr %arrayidx4.1, align 4, !dbg !399, !tbaa !71
  %5 = load volatile i32, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add7.1 = add nsw i32 %5, %4, !dbg !400
  store volatile i32 %add7.1, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add.2 = add nsw i32 %0, 8, !dbg !398
  %idxprom3.2 = sext i32 %add.2 to i64, !dbg !399
  %arrayidx4.2 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ19old_style_reductionE1s to ptr), i64 0, i64 %idxprom3.2, !dbg !399
  %6 = load volatile i32, ptr %arrayidx4.2, align 4, !dbg !399, !tbaa !71
  %7 = load volatile i32, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add7.2 = add nsw i32 %7, %6, !dbg !400
  store volatile i32 %add7.2, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add.3 = add nsw i32 %0, 4, !dbg !398
  %idxprom3.3 = sext i32 %add.3 to i64, !dbg !399
  %arrayidx4.3 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ19old_style_reductionE1s to ptr), i64 0, i64 %idxprom3.3, !dbg !399
  %8 = load volatile i32, ptr %arrayidx4.3, align 4, !dbg !399, !tbaa !71
  %9 = load volatile i32, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add7.3 = add nsw i32 %9, %8, !dbg !400
  store volatile i32 %add7.3, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add.4 = add nsw i32 %0, 2, !dbg !398
  %idxprom3.4 = sext i32 %add.4 to i64, !dbg !399
  %arrayidx4.4 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ19old_style_reductionE1s to ptr), i64 0, i64 %idxprom3.4, !dbg !399
  %10 = load volatile i32, ptr %arrayidx4.4, align 4, !dbg !399, !tbaa !71
  %11 = load volatile i32, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add7.4 = add nsw i32 %11, %10, !dbg !400
  store volatile i32 %add7.4, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add.5 = add nsw i32 %0, 1, !dbg !398
  %idxprom3.5 = sext i32 %add.5 to i64, !dbg !399
  %arrayidx4.5 = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ19old_style_reductionE1s to ptr), i64 0, i64 %idxprom3.5, !dbg !399
  %12 = load volatile i32, ptr %arrayidx4.5, align 4, !dbg !399, !tbaa !71
  %13 = load volatile i32, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %add7.5 = add nsw i32 %13, %12, !dbg !400
  store volatile i32 %add7.5, ptr %arrayidx2, align 4, !dbg !400, !tbaa !71
  %cmp8 = icmp eq i32 %0, 0, !dbg !401
  br i1 %cmp8, label %if.then9, label %cleanup, !dbg !402

if.then9:                                         ; preds = %for.body.preheader
  %14 = load volatile i32, ptr addrspacecast (ptr addrspace(3) @_ZZ19old_style_reductionE1s to ptr), align 4, !dbg !403, !tbaa !71
  store i32 %14, ptr %x, align 4, !dbg !404, !tbaa !71
  br label %cleanup, !dbg !405

cleanup:                                          ; preds = %for.body.preheader, %if.then9, %entry
  ret void, !dbg !406
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @atomics(ptr nocapture noundef %x, ptr nocapture noundef %wrapping) local_unnamed_addr #0 !dbg !407 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !408
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !410
  %mul = mul i32 %0, %1, !dbg !412
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !413
  %add = add i32 %mul, %2, !dbg !415
  %cmp = icmp eq i32 %2, 0, !dbg !416
  br i1 %cmp, label %if.then, label %if.end, !dbg !417

if.then:                                          ; preds = %entry
  store i32 0, ptr addrspacecast (ptr addrspace(3) @_ZZ7atomicsE8in_block to ptr), align 4, !dbg !418, !tbaa !71
  br label %if.end, !dbg !419

if.end:                                           ; preds = %if.then, %entry
  tail call void @llvm.nvvm.barrier0(), !dbg !420
  %3 = tail call i32 @llvm.nvvm.atomic.add.gen.i.cta.i32.p0(ptr addrspacecast (ptr addrspace(3) @_ZZ7atomicsE8in_block to ptr), i32 2), !dbg !421
  tail call void @llvm.nvvm.membar.cta(), !dbg !422
  %sub = sub nsw i32 5, %add, !dbg !423
  %4 = atomicrmw min ptr %x, i32 %sub seq_cst, align 4, !dbg !424
  %arrayidx4 = getelementptr inbounds i32, ptr %x, i64 1, !dbg !425
  %5 = atomicrmw max ptr %arrayidx4, i32 %add seq_cst, align 4, !dbg !426
  %arrayidx5 = getelementptr inbounds i32, ptr %x, i64 2, !dbg !427
  %rem = srem i32 %add, 20, !dbg !428
  %shl = shl nuw nsw i32 1, %rem, !dbg !429
  %neg = xor i32 %shl, -1, !dbg !430
  %6 = atomicrmw and ptr %arrayidx5, i32 %neg seq_cst, align 4, !dbg !431
  %arrayidx6 = getelementptr inbounds i32, ptr %x, i64 3, !dbg !432
  %7 = atomicrmw or ptr %arrayidx6, i32 %shl seq_cst, align 4, !dbg !433
  %arrayidx9 = getelementptr inbounds i32, ptr %x, i64 4, !dbg !434
  %mul10 = mul nsw i32 %add, %add, !dbg !435
  %8 = atomicrmw xor ptr %arrayidx9, i32 %mul10 seq_cst, align 4, !dbg !436
  %arrayidx11 = getelementptr inbounds i32, ptr %x, i64 5, !dbg !437
  %arrayidx12 = getelementptr inbounds i32, ptr %x, i64 6, !dbg !438
  %9 = atomicrmw xchg ptr %arrayidx12, i32 %add seq_cst, align 4, !dbg !439
  %10 = atomicrmw add ptr %arrayidx11, i32 %9 seq_cst, align 4, !dbg !440
  %arrayidx14 = getelementptr inbounds i32, ptr %x, i64 7, !dbg !441
  %11 = load i32, ptr %arrayidx14, align 4, !dbg !441, !tbaa !71
  %add1647 = add nsw i32 %11, 3, !dbg !442
  %12 = cmpxchg ptr %arrayidx14, i32 %11, i32 %add1647 seq_cst seq_cst, align 4, !dbg !443
  %cmp17.not48 = extractvalue { i32, i1 } %12, 1, !dbg !444
  br i1 %cmp17.not48, label %for.cond.cleanup, label %for.body, !dbg !445

for.cond.cleanup:                                 ; preds = %for.body, %if.end
  %13 = tail call i32 @llvm.nvvm.atomic.load.inc.32.p0(ptr %wrapping, i32 6), !dbg !446
  %arrayidx19 = getelementptr inbounds i32, ptr %wrapping, i64 1, !dbg !447
  %14 = tail call i32 @llvm.nvvm.atomic.load.dec.32.p0(ptr nonnull %arrayidx19, i32 6), !dbg !448
  tail call void @llvm.nvvm.barrier0(), !dbg !449
  br i1 %cmp, label %if.then22, label %if.end27, !dbg !450

for.body:                                         ; preds = %if.end, %for.body
  %15 = phi { i32, i1 } [ %17, %for.body ], [ %12, %if.end ]
  %16 = extractvalue { i32, i1 } %15, 0, !dbg !443
  %add16 = add nsw i32 %16, 3, !dbg !442
  %17 = cmpxchg ptr %arrayidx14, i32 %16, i32 %add16 seq_cst seq_cst, align 4, !dbg !443
  %cmp17.not = extractvalue { i32, i1 } %17, 1, !dbg !444
  br i1 %cmp17.not, label %for.cond.cleanup, label %for.body, !dbg !445, !llvm.loop !451

if.then22:                                        ; preds = %for.cond.cleanup
  %arrayidx24 = getelementptr inbounds i32, ptr %x, i64 9, !dbg !453
  %arrayidx23 = getelementptr inbounds i32, ptr %x, i64 8, !dbg !454
  %18 = load i32, ptr addrspacecast (ptr addrspace(3) @_ZZ7atomicsE8in_block to ptr), align 4, !dbg !455, !tbaa !71
  %19 = tail call i32 @llvm.nvvm.ldg.global.i.i32.p0(ptr nonnull %arrayidx24, i32 4), !dbg !456
  %mul25 = mul nsw i32 %19, %18, !dbg !457
  %20 = atomicrmw add ptr %arrayidx23, i32 %mul25 seq_cst, align 4, !dbg !458
  br label %if.end27, !dbg !458

if.end27:                                         ; preds = %if.then22, %for.cond.cleanup
  ret void, !dbg !459
}

; Function Attrs: argmemonly nocallback nounwind
declare i32 @llvm.nvvm.atomic.add.gen.i.cta.i32.p0(ptr nocapture, i32) #6

; Function Attrs: nocallback nounwind
declare void @llvm.nvvm.membar.cta() #7

; Function Attrs: argmemonly nocallback nounwind
declare i32 @llvm.nvvm.atomic.load.inc.32.p0(ptr nocapture, i32) #6

; Function Attrs: argmemonly nocallback nounwind
declare i32 @llvm.nvvm.atomic.load.dec.32.p0(ptr nocapture, i32) #6

; Function Attrs: argmemonly nocallback nofree nounwind readonly
declare i32 @llvm.nvvm.ldg.global.i.i32.p0(ptr nocapture, i32) #8

; Function Attrs: mustprogress norecurse nounwind
define dso_local void @relay(ptr noundef %turn, ptr nocapture noundef writeonly %order) local_unnamed_addr #9 !dbg !460 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !461
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !461
  %2 = xor i32 %1, -1
  %sub3 = add i32 %0, %2
  br label %while.cond, !dbg !462

while.cond:                                       ; preds = %while.cond, %entry
  %3 = atomicrmw or ptr %turn, i32 0 seq_cst, align 4, !dbg !463
  %cmp.not = icmp eq i32 %3, %sub3, !dbg !464
  br i1 %cmp.not, label %while.end, label %while.cond, !dbg !462, !llvm.loop !465

while.end:                                        ; preds = %while.cond
  %4 = load volatile i32, ptr %turn, align 4, !dbg !467, !tbaa !71
  %idxprom = zext i32 %1 to i64, !dbg !468
  %arrayidx = getelementptr inbounds i32, ptr %order, i64 %idxprom, !dbg !468
  store i32 %4, ptr %arrayidx, align 4, !dbg !469, !tbaa !71
  tail call void @llvm.nvvm.membar.gl(), !dbg !470
  %5 = atomicrmw add ptr %turn, i32 1 seq_cst, align 4, !dbg !471
  ret void, !dbg !472
}

; Function Attrs: convergent mustprogress nounwind
define dso_local i32 @fill_and_sum(i32 noundef %step, i1 noundef zeroext %wait) local_unnamed_addr #4 !dbg !473 {
entry:
  %large = alloca [16384 x i32], align 4
  call void @llvm.lifetime.start.p0(i64 65536, ptr nonnull %large) #16, !dbg !474
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !475
  br label %for.body, !dbg !476

for.cond.cleanup:                                 ; preds = %for.body
  br i1 %wait, label %if.then, label %if.end, !dbg !477

for.body:                                         ; preds = %entry, %for.body
  %i.020 = phi i32 [ 0, %entry ], [ %add1, %for.body ]
  %add = add i32 %i.020, %0, !dbg !478
  %idxprom = sext i32 %i.020 to i64, !dbg !479
  %arrayidx = getelementptr inbounds [16384 x i32], ptr %large, i64 0, i64 %idxprom, !dbg !479
  store i32 %add, ptr %arrayidx, align 4, !dbg !480, !tbaa !71
  %add1 = add nsw i32 %i.020, %step, !dbg !481
  %cmp = icmp slt i32 %add1, 16384, !dbg !482
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !476, !llvm.loop !483

if.then:                                          ; preds = %for.cond.cleanup
  tail call void @llvm.nvvm.barrier0(), !dbg !485
  br label %if.end, !dbg !485

if.end:                                           ; preds = %if.then, %for.cond.cleanup
  %mul = shl nsw i32 %step, 1
  br label %for.body6, !dbg !486

for.cond.cleanup5:                                ; preds = %for.body6
  call void @llvm.lifetime.end.p0(i64 65536, ptr nonnull %large) #16, !dbg !487
  ret i32 %add9, !dbg !488

for.body6:                                        ; preds = %if.end, %for.body6
  %i2.022 = phi i32 [ 0, %if.end ], [ %add11, %for.body6 ]
  %sum.021 = phi i32 [ 0, %if.end ], [ %add9, %for.body6 ]
  %idxprom7 = sext i32 %i2.022 to i64, !dbg !489
  %arrayidx8 = getelementptr inbounds [16384 x i32], ptr %large, i64 0, i64 %idxprom7, !dbg !489
  %1 = load i32, ptr %arrayidx8, align 4, !dbg !489, !tbaa !71
  %add9 = add nsw i32 %1, %sum.021, !dbg !490
  %add11 = add nsw i32 %i2.022, %mul, !dbg !491
  %cmp4 = icmp slt i32 %add11, 16384, !dbg !492
  br i1 %cmp4, label %for.body6, label %for.cond.cleanup5, !dbg !486, !llvm.loop !493
}

; Function Attrs: argmemonly mustprogress nofree norecurse nosync nounwind writeonly
define dso_local void @large_locals(ptr nocapture noundef writeonly %out, i32 noundef %step) local_unnamed_addr #10 !dbg !495 {
entry:
  %large.i = alloca [16384 x i32], align 4
  call void @llvm.lifetime.start.p0(i64 65536, ptr nonnull %large.i) #16, !dbg !496
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !498
  br label %for.body.i, !dbg !499

for.cond.cleanup.i:                               ; preds = %for.body.i
  %mul.i = shl nsw i32 %step, 1
  br label %for.body6.i, !dbg !500

for.body.i:                                       ; preds = %for.body.i, %entry
  %i.020.i = phi i32 [ 0, %entry ], [ %add1.i, %for.body.i ]
  %add.i = add i32 %i.020.i, %0, !dbg !501
  %idxprom.i = sext i32 %i.020.i to i64, !dbg !502
  %arrayidx.i = getelementptr inbounds [16384 x i32], ptr %large.i, i64 0, i64 %idxprom.i, !dbg !502
  store i32 %add.i, ptr %arrayidx.i, align 4, !dbg !503, !tbaa !71
  %add1.i = add nsw i32 %i.020.i, %step, !dbg !504
  %cmp.i = icmp slt i32 %add1.i, 16384, !dbg !505
  br i1 %cmp.i, label %for.body.i, label %for.cond.cleanup.i, !dbg !499, !llvm.loop !506

for.body6.i:                                      ; preds = %for.body6.i, %for.cond.cleanup.i
  %i2.022.i = phi i32 [ 0, %for.cond.cleanup.i ], [ %add11.i, %for.body6.i ]
  %sum.021.i = phi i32 [ 0, %for.cond.cleanup.i ], [ %add9.i, %for.body6.i ]
  %idxprom7.i = sext i32 %i2.022.i to i64, !dbg !508
  %arrayidx8.i = getelementptr inbounds [16384 x i32], ptr %large.i, i64 0, i64 %idxprom7.i, !dbg !508
  %1 = load i32, ptr %arrayidx8.i, align 4, !dbg !508, !tbaa !71
  %add9.i = add nsw i32 %1, %sum.021.i, !dbg !509
  %add11.i = add nsw i32 %i2.022.i, %mul.i, !dbg !510
  %cmp4.i = icmp slt i32 %add11.i, 16384, !dbg !511
  br i1 %cmp4.i, label %for.body6.i, label %fill_and_sum.exit, !dbg !500, !llvm.loop !512

fill_and_sum.exit:                                ; preds = %for.body6.i
  call void @llvm.lifetime.end.p0(i64 65536, ptr nonnull %large.i) #16, !dbg !514
  %idxprom = zext i32 %0 to i64, !dbg !515
  %arrayidx = getelementptr inbounds i32, ptr %out, i64 %idxprom, !dbg !515
  store i32 %add9.i, ptr %arrayidx, align 4, !dbg !516, !tbaa !71
  ret void, !dbg !517
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @large_locals_at_barrier(ptr nocapture noundef writeonly %out, i32 noundef %step) local_unnamed_addr #0 !dbg !518 {
entry:
  %large.i = alloca [16384 x i32], align 4
  call void @llvm.lifetime.start.p0(i64 65536, ptr nonnull %large.i) #16, !dbg !519
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !521
  br label %for.body.i, !dbg !522

for.cond.cleanup.i:                               ; preds = %for.body.i
  tail call void @llvm.nvvm.barrier0(), !dbg !523
  %mul.i = shl nsw i32 %step, 1
  br label %for.body6.i, !dbg !524

for.body.i:                                       ; preds = %for.body.i, %entry
  %i.020.i = phi i32 [ 0, %entry ], [ %add1.i, %for.body.i ]
  %add.i = add i32 %i.020.i, %0, !dbg !525
  %idxprom.i = sext i32 %i.020.i to i64, !dbg !526
  %arrayidx.i = getelementptr inbounds [16384 x i32], ptr %large.i, i64 0, i64 %idxprom.i, !dbg !526
  store i32 %add.i, ptr %arrayidx.i, align 4, !dbg !527, !tbaa !71
  %add1.i = add nsw i32 %i.020.i, %step, !dbg !528
  %cmp.i = icmp slt i32 %add1.i, 16384, !dbg !529
  br i1 %cmp.i, label %for.body.i, label %for.cond.cleanup.i, !dbg !522, !llvm.loop !530

for.body6.i:                                      ; preds = %for.body6.i, %for.cond.cleanup.i
  %i2.022.i = phi i32 [ 0, %for.cond.cleanup.i ], [ %add11.i, %for.body6.i ]
  %sum.021.i = phi i32 [ 0, %for.cond.cleanup.i ], [ %add9.i, %for.body6.i ]
  %idxprom7.i = sext i32 %i2.022.i to i64, !dbg !532
  %arrayidx8.i = getelementptr inbounds [16384 x i32], ptr %large.i, i64 0, i64 %idxprom7.i, !dbg !532
  %1 = load i32, ptr %arrayidx8.i, align 4, !dbg !532, !tbaa !71
  %add9.i = add nsw i32 %1, %sum.021.i, !dbg !533
  %add11.i = add nsw i32 %i2.022.i, %mul.i, !dbg !534
  %cmp4.i = icmp slt i32 %add11.i, 16384, !dbg !535
  br i1 %cmp4.i, label %for.body6.i, label %fill_and_sum.exit, !dbg !524, !llvm.loop !536

fill_and_sum.exit:                                ; preds = %for.body6.i
  call void @llvm.lifetime.end.p0(i64 65536, ptr nonnull %large.i) #16, !dbg !538
  %idxprom = zext i32 %0 to i64, !dbg !539
  %arrayidx = getelementptr inbounds i32, ptr %out, i64 %idxprom, !dbg !539
  store i32 %add9.i, ptr %arrayidx, align 4, !dbg !540, !tbaa !71
  ret void, !dbg !541
}

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local i32 @checked(i32 noundef %x) local_unnamed_addr #3 !dbg !542 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !543
  %cmp.not = icmp eq i32 %0, 5, !dbg !545
  br i1 %cmp.not, label %cond.false, label %cond.end, !dbg !545

cond.false:                                       ; preds = %entry
  tail call void @__assertfail(ptr noundef nonnull @.str, ptr noundef nonnull @.str1, i32 noundef 182, ptr noundef nonnull @__func__.checked, i64 noundef 1) #17, !dbg !545
  unreachable, !dbg !545

cond.end:                                         ; preds = %entry
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.y(), !dbg !546
  %add = add i32 %1, %x, !dbg !548
  ret i32 %add, !dbg !549
}

; Function Attrs: convergent noreturn nounwind
declare dso_local void @__assertfail(ptr noundef, ptr noundef, i32 noundef, ptr noundef, i64 noundef) local_unnamed_addr #11

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @throw_in_call(ptr nocapture noundef writeonly %out) local_unnamed_addr #0 !dbg !550 {
entry:
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !551
  %call1 = tail call i32 @checked(i32 noundef %0) #15, !dbg !553
  tail call void @llvm.nvvm.barrier0(), !dbg !554
  %add = add nsw i32 %call1, 1, !dbg !555
  %1 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.x(), !dbg !556
  %2 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.y(), !dbg !558
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.ntid.y(), !dbg !560
  %4 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.z(), !dbg !562
  %mul = mul i32 %3, %4, !dbg !564
  %add7 = add i32 %mul, %2, !dbg !564
  %mul8 = mul i32 %add7, %1, !dbg !564
  %add9 = add i32 %mul8, %0, !dbg !564
  %idxprom = zext i32 %add9 to i64, !dbg !565
  %arrayidx = getelementptr inbounds i32, ptr %out, i64 %idxprom, !dbg !565
  store i32 %add, ptr %arrayidx, align 4, !dbg !566, !tbaa !71
  ret void, !dbg !567
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @lists(ptr nocapture noundef %out) local_unnamed_addr #0 !dbg !568 {
entry:
  %call = tail call dereferenceable_or_null(400) ptr @malloc(i64 noundef 400) #18, !dbg !569
  %0 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !570
  br label %for.body, !dbg !571

for.cond.cleanup:                                 ; preds = %for.body
  tail call void @llvm.nvvm.barrier0(), !dbg !572
  %idxprom3 = zext i32 %0 to i64, !dbg !573
  %arrayidx4 = getelementptr inbounds i32, ptr %out, i64 %idxprom3, !dbg !573
  %1 = load i32, ptr %arrayidx4, align 4, !dbg !573, !tbaa !71
  %idxprom5 = sext i32 %1 to i64, !dbg !574
  %arrayidx6 = getelementptr inbounds i32, ptr %call, i64 %idxprom5, !dbg !574
  %2 = load i32, ptr %arrayidx6, align 4, !dbg !574, !tbaa !71
  store i32 %2, ptr %arrayidx4, align 4, !dbg !575, !tbaa !71
  tail call void @free(ptr noundef nonnull %call) #15, !dbg !576
  ret void, !dbg !577

for.body:                                         ; preds = %for.body, %entry
  %i.016 = phi i32 [ 0, %entry ], [ %inc.4, %for.body ]
  %mul = mul i32 %i.016, %0, !dbg !578
  %idxprom = zext i32 %i.016 to i64, !dbg !579
  %arrayidx = getelementptr inbounds i32, ptr %call, i64 %idxprom, !dbg !579
  store i32 %mul, ptr %arrayidx, align 4, !dbg !580, !tbaa !71
  %inc = add nuw nsw i32 %i.016, 1, !dbg !581
  %mul.1 = mul i32 %inc, %0, !dbg !578
  %idxprom.1 = zext i32 %inc to i64, !dbg !579
  %arrayidx.1 = getelementptr inbounds i32, ptr %call, i64 %idxprom.1, !dbg !579
  store i32 %mul.1, ptr %arrayidx.1, align 4, !dbg !580, !tbaa !71
  %inc.1 = add nuw nsw i32 %i.016, 2, !dbg !581
  %mul.2 = mul i32 %inc.1, %0, !dbg !578
  %idxprom.2 = zext i32 %inc.1 to i64, !dbg !579
  %arrayidx.2 = getelementptr inbounds i32, ptr %call, i64 %idxprom.2, !dbg !579
  store i32 %mul.2, ptr %arrayidx.2, align 4, !dbg !580, !tbaa !71
  %inc.2 = add nuw nsw i32 %i.016, 3, !dbg !581
  %mul.3 = mul i32 %inc.2, %0, !dbg !578
  %idxprom.3 = zext i32 %inc.2 to i64, !dbg !579
  %arrayidx.3 = getelementptr inbounds i32, ptr %call, i64 %idxprom.3, !dbg !579
  store i32 %mul.3, ptr %arrayidx.3, align 4, !dbg !580, !tbaa !71
  %inc.3 = add nuw nsw i32 %i.016, 4, !dbg !581
  %mul.4 = mul i32 %inc.3, %0, !dbg !578
  %idxprom.4 = zext i32 %inc.3 to i64, !dbg !579
  %arrayidx.4 = getelementptr inbounds i32, ptr %call, i64 %idxprom.4, !dbg !579
  store i32 %mul.4, ptr %arrayidx.4, align 4, !dbg !580, !tbaa !71
  %inc.4 = add nuw nsw i32 %i.016, 5, !dbg !581
  %exitcond.not.4 = icmp eq i32 %inc.4, 100, !dbg !582
  br i1 %exitcond.not.4, label %for.cond.cleanup, label %for.body, !dbg !571, !llvm.loop !583
}

; Function Attrs: convergent inaccessiblememonly mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0)
declare dso_local noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #12

; Function Attrs: convergent inaccessiblemem_or_argmemonly mustprogress nounwind willreturn allockind("free")
declare dso_local void @free(ptr allocptr nocapture noundef) local_unnamed_addr #13

; Function Attrs: mustprogress norecurse nounwind
define dso_local void @formats(i32 noundef %minus_five, double noundef %half, ptr noundef %word) local_unnamed_addr #9 !dbg !585 {
entry:
  %tmp = alloca %printf_args, align 8
  %sext = shl i32 %minus_five, 16, !dbg !586
  %conv1 = ashr exact i32 %sext, 16, !dbg !586
  store i32 %minus_five, ptr %tmp, align 8, !dbg !587
  %0 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 1, !dbg !587
  store i32 255, ptr %0, align 4, !dbg !587
  %1 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 2, !dbg !587
  store double %half, ptr %1, align 8, !dbg !587
  %2 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 3, !dbg !587
  store i32 113, ptr %2, align 8, !dbg !587
  %3 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 4, !dbg !587
  store ptr %word, ptr %3, align 8, !dbg !587
  %4 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 5, !dbg !587
  store i64 -1, ptr %4, align 8, !dbg !587
  %5 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 6, !dbg !587
  store i32 %conv1, ptr %5, align 8, !dbg !587
  %6 = getelementptr inbounds %printf_args, ptr %tmp, i64 0, i32 7, !dbg !587
  store double %half, ptr %6, align 8, !dbg !587
  %7 = call i32 @vprintf(ptr nonnull @.str2, ptr nonnull %tmp) #16, !dbg !587
  ret void, !dbg !588
}

declare i32 @vprintf(ptr, ptr) local_unnamed_addr

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.y() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.y() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.z() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.y() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.z() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.tid.y() #14

; Function Attrs: mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.nvvm.read.ptx.sreg.tid.z() #14

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.shfl.sync.up.i32(i32, i32, i32, i32) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.shfl.sync.down.i32(i32, i32, i32, i32) #5

; Function Attrs: convergent inaccessiblememonly nocallback nounwind
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) #5

; Function Attrs: nocallback nounwind
declare void @llvm.nvvm.membar.gl() #7

attributes #0 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #1 = { argmemonly mustprogress nocallback nofree nosync nounwind willreturn }
attributes #2 = { convergent nocallback nounwind }
attributes #3 = { convergent mustprogress noinline nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #4 = { convergent mustprogress nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #5 = { convergent inaccessiblememonly nocallback nounwind }
attributes #6 = { argmemonly nocallback nounwind }
attributes #7 = { nocallback nounwind }
attributes #8 = { argmemonly nocallback nofree nounwind readonly }
attributes #9 = { mustprogress norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #10 = { argmemonly mustprogress nofree norecurse nosync nounwind writeonly "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #11 = { convergent noreturn nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #12 = { convergent inaccessiblememonly mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc" "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #13 = { convergent inaccessiblemem_or_argmemonly mustprogress nounwind willreturn allockind("free") "alloc-family"="malloc" "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+ptx70,+sm_80" }
attributes #14 = { mustprogress nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #15 = { convergent nounwind }
attributes #16 = { nounwind }
attributes #17 = { convergent noreturn nounwind }
attributes #18 = { convergent nounwind allocsize(0) }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2, !3, !4, !5, !6, !7, !8, !9, !10, !11, !12, !13, !14, !15, !16, !17, !18}
!llvm.module.flags = !{!19, !20, !21, !22, !23}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tests/kernels/threads.cu", directory: ".")
!2 = !{ptr @reverse_blocks, !"kernel", i32 1}
!3 = !{ptr @scan, !"kernel", i32 1}
!4 = !{ptr @dwindle, !"kernel", i32 1}
!5 = !{ptr @barriers_in_calls, !"kernel", i32 1}
!6 = !{ptr @counting, !"kernel", i32 1}
!7 = !{ptr @shuffles, !"kernel", i32 1}
!8 = !{ptr @votes, !"kernel", i32 1}
!9 = !{ptr @active, !"kernel", i32 1}
!10 = !{ptr @stuck, !"kernel", i32 1}
!11 = !{ptr @old_style_reduction, !"kernel", i32 1}
!12 = !{ptr @atomics, !"kernel", i32 1}
!13 = !{ptr @relay, !"kernel", i32 1}
!14 = !{ptr @large_locals, !"kernel", i32 1}
!15 = !{ptr @large_locals_at_barrier, !"kernel", i32 1}
!16 = !{ptr @throw_in_call, !"kernel", i32 1}
!17 = !{ptr @lists, !"kernel", i32 1}
!18 = !{ptr @formats, !"kernel", i32 1}
!19 = !{i32 7, !"Dwarf Version", i32 2}
!20 = !{i32 2, !"Debug Info Version", i32 3}
!21 = !{i32 1, !"wchar_size", i32 4}
!22 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!23 = !{i32 7, !"frame-pointer", i32 2}
!24 = distinct !DISubprogram(name: "reverse_blocks", scope: !1, file: !1, line: 8, type: !25, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!25 = !DISubroutineType(types: !26)
!26 = !{}
!27 = !DILocation(line: 66, column: 3, scope: !28, inlinedAt: !30)
!28 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !29, file: !29, line: 66, type: !25, scopeLine: 66, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!29 = !DIFile(filename: "clang/include/__clang_cuda_builtin_vars.h", directory: "")
!30 = distinct !DILocation(line: 10, column: 17, scope: !24)
!31 = !DILocation(line: 92, column: 3, scope: !32, inlinedAt: !33)
!32 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !29, file: !29, line: 92, type: !25, scopeLine: 92, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!33 = distinct !DILocation(line: 10, column: 30, scope: !24)
!34 = !DILocation(line: 67, column: 3, scope: !35, inlinedAt: !36)
!35 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !29, file: !29, line: 67, type: !25, scopeLine: 67, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!36 = distinct !DILocation(line: 10, column: 43, scope: !24)
!37 = !DILocation(line: 93, column: 3, scope: !38, inlinedAt: !39)
!38 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !29, file: !29, line: 93, type: !25, scopeLine: 93, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!39 = distinct !DILocation(line: 10, column: 56, scope: !24)
!40 = !DILocation(line: 68, column: 3, scope: !41, inlinedAt: !42)
!41 = distinct !DISubprogram(name: "__fetch_builtin_z", scope: !29, file: !29, line: 68, type: !25, scopeLine: 68, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!42 = distinct !DILocation(line: 10, column: 68, scope: !24)
!43 = !DILocation(line: 10, column: 66, scope: !24)
!44 = !DILocation(line: 10, column: 54, scope: !24)
!45 = !DILocation(line: 10, column: 40, scope: !24)
!46 = !DILocation(line: 10, column: 28, scope: !24)
!47 = !DILocation(line: 79, column: 3, scope: !48, inlinedAt: !49)
!48 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !29, file: !29, line: 79, type: !25, scopeLine: 79, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!49 = distinct !DILocation(line: 11, column: 29, scope: !24)
!50 = !DILocation(line: 80, column: 3, scope: !51, inlinedAt: !52)
!51 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !29, file: !29, line: 80, type: !25, scopeLine: 80, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!52 = distinct !DILocation(line: 11, column: 29, scope: !24)
!53 = !DILocation(line: 11, column: 29, scope: !24)
!54 = !DILocation(line: 81, column: 3, scope: !55, inlinedAt: !56)
!55 = distinct !DISubprogram(name: "__fetch_builtin_z", scope: !29, file: !29, line: 81, type: !25, scopeLine: 81, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!56 = distinct !DILocation(line: 11, column: 29, scope: !24)
!57 = !DILocation(line: 11, column: 27, scope: !24)
!58 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !60)
!59 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !29, file: !29, line: 53, type: !25, scopeLine: 53, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!60 = distinct !DILocation(line: 11, column: 39, scope: !24)
!61 = !DILocation(line: 54, column: 3, scope: !62, inlinedAt: !63)
!62 = distinct !DISubprogram(name: "__fetch_builtin_y", scope: !29, file: !29, line: 54, type: !25, scopeLine: 54, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!63 = distinct !DILocation(line: 11, column: 39, scope: !24)
!64 = !DILocation(line: 55, column: 3, scope: !65, inlinedAt: !66)
!65 = distinct !DISubprogram(name: "__fetch_builtin_z", scope: !29, file: !29, line: 55, type: !25, scopeLine: 55, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!66 = distinct !DILocation(line: 11, column: 39, scope: !24)
!67 = !DILocation(line: 11, column: 39, scope: !24)
!68 = !DILocation(line: 11, column: 37, scope: !24)
!69 = !DILocation(line: 11, column: 5, scope: !24)
!70 = !DILocation(line: 11, column: 19, scope: !24)
!71 = !{!72, !72, i64 0}
!72 = !{!"int", !73, i64 0}
!73 = !{!"omnipotent char", !74, i64 0}
!74 = !{!"Simple C++ TBAA"}
!75 = !DILocation(line: 12, column: 5, scope: !24)
!76 = !DILocation(line: 13, column: 55, scope: !24)
!77 = !DILocation(line: 13, column: 35, scope: !24)
!78 = !DILocation(line: 13, column: 5, scope: !24)
!79 = !DILocation(line: 13, column: 33, scope: !24)
!80 = !DILocation(line: 14, column: 1, scope: !24)
!81 = distinct !DISubprogram(name: "scan", scope: !1, file: !1, line: 16, type: !25, scopeLine: 16, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!82 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !83)
!83 = distinct !DILocation(line: 18, column: 13, scope: !81)
!84 = !DILocation(line: 19, column: 11, scope: !81)
!85 = !DILocation(line: 19, column: 9, scope: !81)
!86 = !DILocation(line: 20, column: 18, scope: !81)
!87 = !DILocation(line: 20, column: 5, scope: !81)
!88 = !DILocation(line: 20, column: 16, scope: !81)
!89 = !DILocation(line: 21, column: 29, scope: !81)
!90 = !DILocation(line: 21, column: 5, scope: !81)
!91 = !DILocation(line: 25, column: 12, scope: !81)
!92 = !DILocation(line: 25, column: 10, scope: !81)
!93 = !DILocation(line: 26, column: 1, scope: !81)
!94 = !DILocation(line: 22, column: 9, scope: !81)
!95 = !DILocation(line: 23, column: 31, scope: !81)
!96 = !DILocation(line: 0, scope: !81)
!97 = !DILocation(line: 23, column: 29, scope: !81)
!98 = !DILocation(line: 23, column: 70, scope: !81)
!99 = !DILocation(line: 23, column: 57, scope: !81)
!100 = !DILocation(line: 23, column: 55, scope: !81)
!101 = !DILocation(line: 23, column: 19, scope: !81)
!102 = !DILocation(line: 23, column: 9, scope: !81)
!103 = !DILocation(line: 23, column: 27, scope: !81)
!104 = !DILocation(line: 21, column: 39, scope: !81)
!105 = distinct !{!105, !90, !106, !107}
!106 = !DILocation(line: 24, column: 5, scope: !81)
!107 = !{!"llvm.loop.mustprogress"}
!108 = distinct !DISubprogram(name: "dwindle", scope: !1, file: !1, line: 29, type: !25, scopeLine: 29, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!109 = !DILocation(line: 32, column: 33, scope: !108)
!110 = !DILocation(line: 32, column: 31, scope: !108)
!111 = !DILocation(line: 32, column: 5, scope: !108)
!112 = !DILocation(line: 79, column: 3, scope: !48, inlinedAt: !113)
!113 = distinct !DILocation(line: 33, column: 18, scope: !108)
!114 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !115)
!115 = distinct !DILocation(line: 31, column: 18, scope: !108)
!116 = !DILocation(line: 33, column: 15, scope: !108)
!117 = !DILocation(line: 33, column: 13, scope: !108)
!118 = !DILocation(line: 34, column: 17, scope: !108)
!119 = !DILocation(line: 35, column: 9, scope: !108)
!120 = !DILocation(line: 36, column: 28, scope: !108)
!121 = !DILocation(line: 36, column: 26, scope: !108)
!122 = !DILocation(line: 37, column: 9, scope: !108)
!123 = !DILocation(line: 37, column: 56, scope: !108)
!124 = !DILocation(line: 37, column: 60, scope: !108)
!125 = distinct !{!125, !126}
!126 = !{!"llvm.loop.unroll.disable"}
!127 = !DILocation(line: 0, scope: !108)
!128 = !DILocation(line: 39, column: 20, scope: !108)
!129 = !DILocation(line: 39, column: 16, scope: !108)
!130 = !DILocation(line: 40, column: 9, scope: !108)
!131 = !DILocation(line: 32, column: 47, scope: !108)
!132 = distinct !{!132, !111, !133, !107}
!133 = !DILocation(line: 41, column: 5, scope: !108)
!134 = distinct !{!134, !122, !135, !107}
!135 = !DILocation(line: 37, column: 62, scope: !108)
!136 = !DILocation(line: 42, column: 1, scope: !108)
!137 = distinct !DISubprogram(name: "rotate", scope: !1, file: !1, line: 48, type: !25, scopeLine: 48, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!138 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !139)
!139 = distinct !DILocation(line: 49, column: 27, scope: !137)
!140 = !DILocation(line: 49, column: 5, scope: !137)
!141 = !DILocation(line: 49, column: 24, scope: !137)
!142 = !DILocation(line: 50, column: 5, scope: !137)
!143 = !DILocation(line: 50, column: 25, scope: !137)
!144 = !DILocation(line: 51, column: 5, scope: !137)
!145 = !DILocation(line: 52, column: 36, scope: !137)
!146 = !DILocation(line: 79, column: 3, scope: !48, inlinedAt: !147)
!147 = distinct !DILocation(line: 52, column: 43, scope: !137)
!148 = !DILocation(line: 52, column: 41, scope: !137)
!149 = !DILocation(line: 52, column: 16, scope: !137)
!150 = !DILocation(line: 53, column: 5, scope: !137)
!151 = !DILocation(line: 54, column: 17, scope: !137)
!152 = !DILocation(line: 54, column: 5, scope: !137)
!153 = distinct !DISubprogram(name: "tree_sum", scope: !1, file: !1, line: 57, type: !25, scopeLine: 57, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!154 = !DILocation(line: 58, column: 15, scope: !153)
!155 = !DILocation(line: 58, column: 9, scope: !153)
!156 = !DILocation(line: 58, column: 28, scope: !153)
!157 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !158)
!158 = distinct !DILocation(line: 59, column: 9, scope: !153)
!159 = !DILocation(line: 59, column: 29, scope: !153)
!160 = !DILocation(line: 59, column: 21, scope: !153)
!161 = !DILocation(line: 59, column: 9, scope: !153)
!162 = !DILocation(line: 59, column: 34, scope: !153)
!163 = !DILocation(line: 59, column: 76, scope: !153)
!164 = !DILocation(line: 59, column: 57, scope: !153)
!165 = !DILocation(line: 59, column: 54, scope: !153)
!166 = !DILocation(line: 62, column: 1, scope: !153)
!167 = !DILocation(line: 60, column: 5, scope: !153)
!168 = !DILocation(line: 61, column: 12, scope: !153)
!169 = !DILocation(line: 61, column: 40, scope: !153)
!170 = !DILocation(line: 61, column: 44, scope: !153)
!171 = distinct !DISubprogram(name: "wait_only", scope: !1, file: !1, line: 64, type: !25, scopeLine: 64, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!172 = !DILocation(line: 65, column: 5, scope: !171)
!173 = !DILocation(line: 66, column: 5, scope: !171)
!174 = distinct !DISubprogram(name: "barriers_in_calls", scope: !1, file: !1, line: 69, type: !25, scopeLine: 69, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!175 = !DILocation(line: 0, scope: !174)
!176 = !DILocation(line: 72, column: 53, scope: !174)
!177 = !DILocation(line: 72, column: 50, scope: !174)
!178 = !DILocation(line: 72, column: 80, scope: !174)
!179 = !DILocation(line: 73, column: 5, scope: !174)
!180 = !DILocation(line: 73, column: 25, scope: !174)
!181 = !DILocation(line: 74, column: 5, scope: !174)
!182 = !DILocation(line: 75, column: 30, scope: !174)
!183 = !DILocation(line: 75, column: 29, scope: !174)
!184 = !{ptr @tree_sum, ptr @wait_only}
!185 = !DILocation(line: 75, column: 12, scope: !174)
!186 = !DILocation(line: 75, column: 5, scope: !174)
!187 = !DILocation(line: 75, column: 27, scope: !174)
!188 = !DILocation(line: 76, column: 1, scope: !174)
!189 = distinct !DISubprogram(name: "counting", scope: !1, file: !1, line: 78, type: !25, scopeLine: 78, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!190 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !191)
!191 = distinct !DILocation(line: 79, column: 13, scope: !189)
!192 = !DILocation(line: 79, column: 41, scope: !189)
!193 = !DILocation(line: 79, column: 37, scope: !189)
!194 = !DILocation(line: 80, column: 36, scope: !189)
!195 = !DILocation(line: 80, column: 40, scope: !189)
!196 = !DILocation(line: 80, column: 34, scope: !189)
!197 = !DILocation(line: 80, column: 14, scope: !189)
!198 = !DILocation(line: 80, column: 12, scope: !189)
!199 = !DILocation(line: 81, column: 34, scope: !189)
!200 = !DILocation(line: 81, column: 32, scope: !189)
!201 = !DILocation(line: 81, column: 14, scope: !189)
!202 = !DILocation(line: 81, column: 5, scope: !189)
!203 = !DILocation(line: 81, column: 12, scope: !189)
!204 = !DILocation(line: 82, column: 34, scope: !189)
!205 = !DILocation(line: 82, column: 32, scope: !189)
!206 = !DILocation(line: 82, column: 14, scope: !189)
!207 = !DILocation(line: 82, column: 5, scope: !189)
!208 = !DILocation(line: 82, column: 12, scope: !189)
!209 = !DILocation(line: 83, column: 33, scope: !189)
!210 = !DILocation(line: 83, column: 31, scope: !189)
!211 = !DILocation(line: 83, column: 14, scope: !189)
!212 = !DILocation(line: 83, column: 5, scope: !189)
!213 = !DILocation(line: 83, column: 12, scope: !189)
!214 = !DILocation(line: 84, column: 33, scope: !189)
!215 = !DILocation(line: 84, column: 31, scope: !189)
!216 = !DILocation(line: 84, column: 14, scope: !189)
!217 = !DILocation(line: 84, column: 5, scope: !189)
!218 = !DILocation(line: 84, column: 12, scope: !189)
!219 = !DILocation(line: 85, column: 1, scope: !189)
!220 = distinct !DISubprogram(name: "shuffles", scope: !1, file: !1, line: 87, type: !25, scopeLine: 87, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!221 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !222)
!222 = distinct !DILocation(line: 88, column: 13, scope: !220)
!223 = !DILocation(line: 79, column: 3, scope: !48, inlinedAt: !224)
!224 = distinct !DILocation(line: 88, column: 13, scope: !220)
!225 = !DILocation(line: 54, column: 3, scope: !62, inlinedAt: !226)
!226 = distinct !DILocation(line: 88, column: 13, scope: !220)
!227 = !DILocation(line: 80, column: 3, scope: !51, inlinedAt: !228)
!228 = distinct !DILocation(line: 88, column: 13, scope: !220)
!229 = !DILocation(line: 55, column: 3, scope: !65, inlinedAt: !230)
!230 = distinct !DILocation(line: 88, column: 13, scope: !220)
!231 = !DILocation(line: 88, column: 13, scope: !220)
!232 = !DILocation(line: 88, column: 18, scope: !220)
!233 = !DILocation(line: 88, column: 39, scope: !220)
!234 = !DILocation(line: 88, column: 35, scope: !220)
!235 = !DILocation(line: 89, column: 14, scope: !220)
!236 = !DILocation(line: 89, column: 12, scope: !220)
!237 = !DILocation(line: 90, column: 14, scope: !220)
!238 = !DILocation(line: 90, column: 5, scope: !220)
!239 = !DILocation(line: 90, column: 12, scope: !220)
!240 = !DILocation(line: 91, column: 14, scope: !220)
!241 = !DILocation(line: 91, column: 5, scope: !220)
!242 = !DILocation(line: 91, column: 12, scope: !220)
!243 = !DILocation(line: 92, column: 14, scope: !220)
!244 = !DILocation(line: 92, column: 5, scope: !220)
!245 = !DILocation(line: 92, column: 12, scope: !220)
!246 = !DILocation(line: 93, column: 1, scope: !220)
!247 = distinct !DISubprogram(name: "vote", scope: !1, file: !1, line: 95, type: !25, scopeLine: 95, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!248 = !DILocation(line: 97, column: 36, scope: !247)
!249 = !DILocation(line: 97, column: 14, scope: !247)
!250 = !DILocation(line: 97, column: 12, scope: !247)
!251 = !DILocation(line: 98, column: 33, scope: !247)
!252 = !DILocation(line: 98, column: 14, scope: !247)
!253 = !DILocation(line: 98, column: 64, scope: !247)
!254 = !DILocation(line: 98, column: 45, scope: !247)
!255 = !DILocation(line: 98, column: 43, scope: !247)
!256 = !DILocation(line: 98, column: 39, scope: !247)
!257 = !DILocation(line: 98, column: 95, scope: !247)
!258 = !DILocation(line: 98, column: 76, scope: !247)
!259 = !DILocation(line: 98, column: 74, scope: !247)
!260 = !DILocation(line: 98, column: 70, scope: !247)
!261 = !DILocation(line: 98, column: 5, scope: !247)
!262 = !DILocation(line: 98, column: 12, scope: !247)
!263 = !DILocation(line: 99, column: 14, scope: !247)
!264 = !DILocation(line: 99, column: 5, scope: !247)
!265 = !DILocation(line: 99, column: 12, scope: !247)
!266 = !DILocation(line: 100, column: 39, scope: !247)
!267 = !DILocation(line: 100, column: 14, scope: !247)
!268 = !DILocation(line: 100, column: 53, scope: !247)
!269 = !DILocation(line: 100, column: 5, scope: !247)
!270 = !DILocation(line: 100, column: 12, scope: !247)
!271 = !DILocation(line: 101, column: 14, scope: !247)
!272 = !DILocation(line: 101, column: 5, scope: !247)
!273 = !DILocation(line: 101, column: 12, scope: !247)
!274 = !DILocation(line: 102, column: 14, scope: !247)
!275 = !DILocation(line: 102, column: 5, scope: !247)
!276 = !DILocation(line: 102, column: 12, scope: !247)
!277 = !DILocation(line: 103, column: 14, scope: !247)
!278 = !DILocation(line: 103, column: 5, scope: !247)
!279 = !DILocation(line: 103, column: 12, scope: !247)
!280 = !DILocation(line: 104, column: 14, scope: !247)
!281 = !DILocation(line: 104, column: 5, scope: !247)
!282 = !DILocation(line: 104, column: 12, scope: !247)
!283 = !DILocation(line: 105, column: 1, scope: !247)
!284 = distinct !DISubprogram(name: "votes", scope: !1, file: !1, line: 107, type: !25, scopeLine: 107, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!285 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !286)
!286 = distinct !DILocation(line: 108, column: 13, scope: !284)
!287 = !DILocation(line: 109, column: 9, scope: !284)
!288 = !DILocation(line: 0, scope: !284)
!289 = !DILocation(line: 110, column: 33, scope: !284)
!290 = !DILocation(line: 97, column: 36, scope: !247, inlinedAt: !291)
!291 = distinct !DILocation(line: 110, column: 9, scope: !284)
!292 = !DILocation(line: 97, column: 14, scope: !247, inlinedAt: !291)
!293 = !DILocation(line: 97, column: 12, scope: !247, inlinedAt: !291)
!294 = !DILocation(line: 98, column: 33, scope: !247, inlinedAt: !291)
!295 = !DILocation(line: 98, column: 14, scope: !247, inlinedAt: !291)
!296 = !DILocation(line: 98, column: 64, scope: !247, inlinedAt: !291)
!297 = !DILocation(line: 98, column: 45, scope: !247, inlinedAt: !291)
!298 = !DILocation(line: 98, column: 43, scope: !247, inlinedAt: !291)
!299 = !DILocation(line: 98, column: 39, scope: !247, inlinedAt: !291)
!300 = !DILocation(line: 98, column: 95, scope: !247, inlinedAt: !291)
!301 = !DILocation(line: 98, column: 76, scope: !247, inlinedAt: !291)
!302 = !DILocation(line: 98, column: 74, scope: !247, inlinedAt: !291)
!303 = !DILocation(line: 98, column: 70, scope: !247, inlinedAt: !291)
!304 = !DILocation(line: 98, column: 5, scope: !247, inlinedAt: !291)
!305 = !DILocation(line: 98, column: 12, scope: !247, inlinedAt: !291)
!306 = !DILocation(line: 99, column: 14, scope: !247, inlinedAt: !291)
!307 = !DILocation(line: 99, column: 5, scope: !247, inlinedAt: !291)
!308 = !DILocation(line: 99, column: 12, scope: !247, inlinedAt: !291)
!309 = !DILocation(line: 100, column: 39, scope: !247, inlinedAt: !291)
!310 = !DILocation(line: 100, column: 14, scope: !247, inlinedAt: !291)
!311 = !DILocation(line: 100, column: 53, scope: !247, inlinedAt: !291)
!312 = !DILocation(line: 100, column: 5, scope: !247, inlinedAt: !291)
!313 = !DILocation(line: 100, column: 12, scope: !247, inlinedAt: !291)
!314 = !DILocation(line: 101, column: 14, scope: !247, inlinedAt: !291)
!315 = !DILocation(line: 101, column: 5, scope: !247, inlinedAt: !291)
!316 = !DILocation(line: 101, column: 12, scope: !247, inlinedAt: !291)
!317 = !DILocation(line: 102, column: 14, scope: !247, inlinedAt: !291)
!318 = !DILocation(line: 102, column: 5, scope: !247, inlinedAt: !291)
!319 = !DILocation(line: 102, column: 12, scope: !247, inlinedAt: !291)
!320 = !DILocation(line: 103, column: 14, scope: !247, inlinedAt: !291)
!321 = !DILocation(line: 103, column: 5, scope: !247, inlinedAt: !291)
!322 = !DILocation(line: 103, column: 12, scope: !247, inlinedAt: !291)
!323 = !DILocation(line: 104, column: 14, scope: !247, inlinedAt: !291)
!324 = !DILocation(line: 110, column: 9, scope: !284)
!325 = !DILocation(line: 112, column: 27, scope: !284)
!326 = !DILocation(line: 112, column: 34, scope: !284)
!327 = !DILocation(line: 112, column: 39, scope: !284)
!328 = !DILocation(line: 97, column: 36, scope: !247, inlinedAt: !329)
!329 = distinct !DILocation(line: 112, column: 9, scope: !284)
!330 = !DILocation(line: 97, column: 14, scope: !247, inlinedAt: !329)
!331 = !DILocation(line: 97, column: 12, scope: !247, inlinedAt: !329)
!332 = !DILocation(line: 98, column: 33, scope: !247, inlinedAt: !329)
!333 = !DILocation(line: 98, column: 14, scope: !247, inlinedAt: !329)
!334 = !DILocation(line: 98, column: 64, scope: !247, inlinedAt: !329)
!335 = !DILocation(line: 98, column: 45, scope: !247, inlinedAt: !329)
!336 = !DILocation(line: 98, column: 43, scope: !247, inlinedAt: !329)
!337 = !DILocation(line: 98, column: 39, scope: !247, inlinedAt: !329)
!338 = !DILocation(line: 98, column: 95, scope: !247, inlinedAt: !329)
!339 = !DILocation(line: 98, column: 76, scope: !247, inlinedAt: !329)
!340 = !DILocation(line: 98, column: 74, scope: !247, inlinedAt: !329)
!341 = !DILocation(line: 98, column: 70, scope: !247, inlinedAt: !329)
!342 = !DILocation(line: 98, column: 5, scope: !247, inlinedAt: !329)
!343 = !DILocation(line: 98, column: 12, scope: !247, inlinedAt: !329)
!344 = !DILocation(line: 99, column: 14, scope: !247, inlinedAt: !329)
!345 = !DILocation(line: 99, column: 5, scope: !247, inlinedAt: !329)
!346 = !DILocation(line: 99, column: 12, scope: !247, inlinedAt: !329)
!347 = !DILocation(line: 100, column: 39, scope: !247, inlinedAt: !329)
!348 = !DILocation(line: 100, column: 14, scope: !247, inlinedAt: !329)
!349 = !DILocation(line: 100, column: 53, scope: !247, inlinedAt: !329)
!350 = !DILocation(line: 100, column: 5, scope: !247, inlinedAt: !329)
!351 = !DILocation(line: 100, column: 12, scope: !247, inlinedAt: !329)
!352 = !DILocation(line: 101, column: 14, scope: !247, inlinedAt: !329)
!353 = !DILocation(line: 101, column: 5, scope: !247, inlinedAt: !329)
!354 = !DILocation(line: 101, column: 12, scope: !247, inlinedAt: !329)
!355 = !DILocation(line: 102, column: 14, scope: !247, inlinedAt: !329)
!356 = !DILocation(line: 102, column: 5, scope: !247, inlinedAt: !329)
!357 = !DILocation(line: 102, column: 12, scope: !247, inlinedAt: !329)
!358 = !DILocation(line: 103, column: 14, scope: !247, inlinedAt: !329)
!359 = !DILocation(line: 103, column: 5, scope: !247, inlinedAt: !329)
!360 = !DILocation(line: 103, column: 12, scope: !247, inlinedAt: !329)
!361 = !DILocation(line: 104, column: 14, scope: !247, inlinedAt: !329)
!362 = !DILocation(line: 113, column: 1, scope: !284)
!363 = distinct !DISubprogram(name: "active", scope: !1, file: !1, line: 115, type: !25, scopeLine: 115, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!364 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !365)
!365 = distinct !DILocation(line: 116, column: 9, scope: !363)
!366 = !DILocation(line: 116, column: 21, scope: !363)
!367 = !DILocation(line: 116, column: 25, scope: !363)
!368 = !DILocation(line: 116, column: 9, scope: !363)
!369 = !DILocation(line: 117, column: 5, scope: !363)
!370 = !DILocation(line: 118, column: 24, scope: !363)
!371 = !DILocation(line: 118, column: 48, scope: !363)
!372 = !{i64 35283}
!373 = !DILocation(line: 118, column: 46, scope: !363)
!374 = !DILocation(line: 118, column: 5, scope: !363)
!375 = !DILocation(line: 118, column: 22, scope: !363)
!376 = !DILocation(line: 119, column: 1, scope: !363)
!377 = distinct !DISubprogram(name: "stuck", scope: !1, file: !1, line: 121, type: !25, scopeLine: 121, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!378 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !379)
!379 = distinct !DILocation(line: 122, column: 9, scope: !377)
!380 = !DILocation(line: 122, column: 21, scope: !377)
!381 = !DILocation(line: 122, column: 9, scope: !377)
!382 = !DILocation(line: 123, column: 9, scope: !377)
!383 = !DILocation(line: 123, column: 28, scope: !377)
!384 = !DILocation(line: 123, column: 26, scope: !377)
!385 = !DILocation(line: 124, column: 5, scope: !377)
!386 = !DILocation(line: 125, column: 5, scope: !377)
!387 = !DILocation(line: 125, column: 13, scope: !377)
!388 = !DILocation(line: 126, column: 1, scope: !377)
!389 = distinct !DISubprogram(name: "old_style_reduction", scope: !1, file: !1, line: 128, type: !25, scopeLine: 128, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!390 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !391)
!391 = distinct !DILocation(line: 130, column: 13, scope: !389)
!392 = !DILocation(line: 131, column: 12, scope: !389)
!393 = !DILocation(line: 131, column: 5, scope: !389)
!394 = !DILocation(line: 131, column: 10, scope: !389)
!395 = !DILocation(line: 132, column: 5, scope: !389)
!396 = !DILocation(line: 133, column: 11, scope: !389)
!397 = !DILocation(line: 133, column: 9, scope: !389)
!398 = !DILocation(line: 134, column: 54, scope: !389)
!399 = !DILocation(line: 134, column: 50, scope: !389)
!400 = !DILocation(line: 134, column: 47, scope: !389)
!401 = !DILocation(line: 135, column: 11, scope: !389)
!402 = !DILocation(line: 135, column: 9, scope: !389)
!403 = !DILocation(line: 135, column: 24, scope: !389)
!404 = !DILocation(line: 135, column: 22, scope: !389)
!405 = !DILocation(line: 135, column: 17, scope: !389)
!406 = !DILocation(line: 136, column: 1, scope: !389)
!407 = distinct !DISubprogram(name: "atomics", scope: !1, file: !1, line: 138, type: !25, scopeLine: 138, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!408 = !DILocation(line: 66, column: 3, scope: !28, inlinedAt: !409)
!409 = distinct !DILocation(line: 139, column: 13, scope: !407)
!410 = !DILocation(line: 79, column: 3, scope: !48, inlinedAt: !411)
!411 = distinct !DILocation(line: 139, column: 26, scope: !407)
!412 = !DILocation(line: 139, column: 24, scope: !407)
!413 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !414)
!414 = distinct !DILocation(line: 139, column: 39, scope: !407)
!415 = !DILocation(line: 139, column: 37, scope: !407)
!416 = !DILocation(line: 141, column: 21, scope: !407)
!417 = !DILocation(line: 141, column: 9, scope: !407)
!418 = !DILocation(line: 141, column: 36, scope: !407)
!419 = !DILocation(line: 141, column: 27, scope: !407)
!420 = !DILocation(line: 142, column: 5, scope: !407)
!421 = !DILocation(line: 143, column: 5, scope: !407)
!422 = !DILocation(line: 144, column: 5, scope: !407)
!423 = !DILocation(line: 145, column: 24, scope: !407)
!424 = !DILocation(line: 145, column: 5, scope: !407)
!425 = !DILocation(line: 146, column: 16, scope: !407)
!426 = !DILocation(line: 146, column: 5, scope: !407)
!427 = !DILocation(line: 147, column: 16, scope: !407)
!428 = !DILocation(line: 147, column: 31, scope: !407)
!429 = !DILocation(line: 147, column: 26, scope: !407)
!430 = !DILocation(line: 147, column: 22, scope: !407)
!431 = !DILocation(line: 147, column: 5, scope: !407)
!432 = !DILocation(line: 148, column: 15, scope: !407)
!433 = !DILocation(line: 148, column: 5, scope: !407)
!434 = !DILocation(line: 149, column: 16, scope: !407)
!435 = !DILocation(line: 149, column: 24, scope: !407)
!436 = !DILocation(line: 149, column: 5, scope: !407)
!437 = !DILocation(line: 150, column: 16, scope: !407)
!438 = !DILocation(line: 150, column: 34, scope: !407)
!439 = !DILocation(line: 150, column: 22, scope: !407)
!440 = !DILocation(line: 150, column: 5, scope: !407)
!441 = !DILocation(line: 151, column: 21, scope: !407)
!442 = !DILocation(line: 151, column: 67, scope: !407)
!443 = !DILocation(line: 151, column: 39, scope: !407)
!444 = !DILocation(line: 151, column: 73, scope: !407)
!445 = !DILocation(line: 151, column: 5, scope: !407)
!446 = !DILocation(line: 152, column: 5, scope: !407)
!447 = !DILocation(line: 153, column: 16, scope: !407)
!448 = !DILocation(line: 153, column: 5, scope: !407)
!449 = !DILocation(line: 154, column: 5, scope: !407)
!450 = !DILocation(line: 155, column: 9, scope: !407)
!451 = distinct !{!451, !445, !452, !107}
!452 = !DILocation(line: 151, column: 90, scope: !407)
!453 = !DILocation(line: 155, column: 62, scope: !407)
!454 = !DILocation(line: 155, column: 38, scope: !407)
!455 = !DILocation(line: 155, column: 44, scope: !407)
!456 = !DILocation(line: 155, column: 55, scope: !407)
!457 = !DILocation(line: 155, column: 53, scope: !407)
!458 = !DILocation(line: 155, column: 27, scope: !407)
!459 = !DILocation(line: 156, column: 1, scope: !407)
!460 = distinct !DISubprogram(name: "relay", scope: !1, file: !1, line: 159, type: !25, scopeLine: 159, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!461 = !DILocation(line: 0, scope: !460)
!462 = !DILocation(line: 160, column: 5, scope: !460)
!463 = !DILocation(line: 160, column: 12, scope: !460)
!464 = !DILocation(line: 160, column: 31, scope: !460)
!465 = distinct !{!465, !462, !466, !107}
!466 = !DILocation(line: 160, column: 64, scope: !460)
!467 = !DILocation(line: 161, column: 26, scope: !460)
!468 = !DILocation(line: 161, column: 5, scope: !460)
!469 = !DILocation(line: 161, column: 24, scope: !460)
!470 = !DILocation(line: 162, column: 5, scope: !460)
!471 = !DILocation(line: 163, column: 5, scope: !460)
!472 = !DILocation(line: 164, column: 1, scope: !460)
!473 = distinct !DISubprogram(name: "fill_and_sum", scope: !1, file: !1, line: 166, type: !25, scopeLine: 166, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!474 = !DILocation(line: 167, column: 5, scope: !473)
!475 = !DILocation(line: 0, scope: !473)
!476 = !DILocation(line: 168, column: 5, scope: !473)
!477 = !DILocation(line: 169, column: 9, scope: !473)
!478 = !DILocation(line: 168, column: 56, scope: !473)
!479 = !DILocation(line: 168, column: 43, scope: !473)
!480 = !DILocation(line: 168, column: 52, scope: !473)
!481 = !DILocation(line: 168, column: 34, scope: !473)
!482 = !DILocation(line: 168, column: 23, scope: !473)
!483 = distinct !{!483, !476, !484, !107}
!484 = !DILocation(line: 168, column: 68, scope: !473)
!485 = !DILocation(line: 169, column: 15, scope: !473)
!486 = !DILocation(line: 171, column: 5, scope: !473)
!487 = !DILocation(line: 173, column: 1, scope: !473)
!488 = !DILocation(line: 172, column: 5, scope: !473)
!489 = !DILocation(line: 171, column: 54, scope: !473)
!490 = !DILocation(line: 171, column: 51, scope: !473)
!491 = !DILocation(line: 171, column: 34, scope: !473)
!492 = !DILocation(line: 171, column: 23, scope: !473)
!493 = distinct !{!493, !486, !494, !107}
!494 = !DILocation(line: 171, column: 61, scope: !473)
!495 = distinct !DISubprogram(name: "large_locals", scope: !1, file: !1, line: 175, type: !25, scopeLine: 175, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!496 = !DILocation(line: 167, column: 5, scope: !473, inlinedAt: !497)
!497 = distinct !DILocation(line: 175, column: 71, scope: !495)
!498 = !DILocation(line: 0, scope: !473, inlinedAt: !497)
!499 = !DILocation(line: 168, column: 5, scope: !473, inlinedAt: !497)
!500 = !DILocation(line: 171, column: 5, scope: !473, inlinedAt: !497)
!501 = !DILocation(line: 168, column: 56, scope: !473, inlinedAt: !497)
!502 = !DILocation(line: 168, column: 43, scope: !473, inlinedAt: !497)
!503 = !DILocation(line: 168, column: 52, scope: !473, inlinedAt: !497)
!504 = !DILocation(line: 168, column: 34, scope: !473, inlinedAt: !497)
!505 = !DILocation(line: 168, column: 23, scope: !473, inlinedAt: !497)
!506 = distinct !{!506, !499, !507, !107}
!507 = !DILocation(line: 168, column: 68, scope: !473, inlinedAt: !497)
!508 = !DILocation(line: 171, column: 54, scope: !473, inlinedAt: !497)
!509 = !DILocation(line: 171, column: 51, scope: !473, inlinedAt: !497)
!510 = !DILocation(line: 171, column: 34, scope: !473, inlinedAt: !497)
!511 = !DILocation(line: 171, column: 23, scope: !473, inlinedAt: !497)
!512 = distinct !{!512, !500, !513, !107}
!513 = !DILocation(line: 171, column: 61, scope: !473, inlinedAt: !497)
!514 = !DILocation(line: 173, column: 1, scope: !473, inlinedAt: !497)
!515 = !DILocation(line: 175, column: 52, scope: !495)
!516 = !DILocation(line: 175, column: 69, scope: !495)
!517 = !DILocation(line: 175, column: 98, scope: !495)
!518 = distinct !DISubprogram(name: "large_locals_at_barrier", scope: !1, file: !1, line: 177, type: !25, scopeLine: 177, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!519 = !DILocation(line: 167, column: 5, scope: !473, inlinedAt: !520)
!520 = distinct !DILocation(line: 178, column: 24, scope: !518)
!521 = !DILocation(line: 0, scope: !473, inlinedAt: !520)
!522 = !DILocation(line: 168, column: 5, scope: !473, inlinedAt: !520)
!523 = !DILocation(line: 169, column: 15, scope: !473, inlinedAt: !520)
!524 = !DILocation(line: 171, column: 5, scope: !473, inlinedAt: !520)
!525 = !DILocation(line: 168, column: 56, scope: !473, inlinedAt: !520)
!526 = !DILocation(line: 168, column: 43, scope: !473, inlinedAt: !520)
!527 = !DILocation(line: 168, column: 52, scope: !473, inlinedAt: !520)
!528 = !DILocation(line: 168, column: 34, scope: !473, inlinedAt: !520)
!529 = !DILocation(line: 168, column: 23, scope: !473, inlinedAt: !520)
!530 = distinct !{!530, !522, !531, !107}
!531 = !DILocation(line: 168, column: 68, scope: !473, inlinedAt: !520)
!532 = !DILocation(line: 171, column: 54, scope: !473, inlinedAt: !520)
!533 = !DILocation(line: 171, column: 51, scope: !473, inlinedAt: !520)
!534 = !DILocation(line: 171, column: 34, scope: !473, inlinedAt: !520)
!535 = !DILocation(line: 171, column: 23, scope: !473, inlinedAt: !520)
!536 = distinct !{!536, !524, !537, !107}
!537 = !DILocation(line: 171, column: 61, scope: !473, inlinedAt: !520)
!538 = !DILocation(line: 173, column: 1, scope: !473, inlinedAt: !520)
!539 = !DILocation(line: 178, column: 5, scope: !518)
!540 = !DILocation(line: 178, column: 22, scope: !518)
!541 = !DILocation(line: 179, column: 1, scope: !518)
!542 = distinct !DISubprogram(name: "checked", scope: !1, file: !1, line: 181, type: !25, scopeLine: 181, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!543 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !544)
!544 = distinct !DILocation(line: 182, column: 5, scope: !542)
!545 = !DILocation(line: 182, column: 5, scope: !542)
!546 = !DILocation(line: 54, column: 3, scope: !62, inlinedAt: !547)
!547 = distinct !DILocation(line: 183, column: 16, scope: !542)
!548 = !DILocation(line: 183, column: 14, scope: !542)
!549 = !DILocation(line: 183, column: 5, scope: !542)
!550 = distinct !DISubprogram(name: "throw_in_call", scope: !1, file: !1, line: 186, type: !25, scopeLine: 186, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!551 = !DILocation(line: 53, column: 3, scope: !59, inlinedAt: !552)
!552 = distinct !DILocation(line: 187, column: 21, scope: !550)
!553 = !DILocation(line: 187, column: 13, scope: !550)
!554 = !DILocation(line: 188, column: 5, scope: !550)
!555 = !DILocation(line: 189, column: 19, scope: !550)
!556 = !DILocation(line: 79, column: 3, scope: !48, inlinedAt: !557)
!557 = distinct !DILocation(line: 189, column: 9, scope: !550)
!558 = !DILocation(line: 54, column: 3, scope: !62, inlinedAt: !559)
!559 = distinct !DILocation(line: 189, column: 9, scope: !550)
!560 = !DILocation(line: 80, column: 3, scope: !51, inlinedAt: !561)
!561 = distinct !DILocation(line: 189, column: 9, scope: !550)
!562 = !DILocation(line: 55, column: 3, scope: !65, inlinedAt: !563)
!563 = distinct !DILocation(line: 189, column: 9, scope: !550)
!564 = !DILocation(line: 189, column: 9, scope: !550)
!565 = !DILocation(line: 189, column: 5, scope: !550)
!566 = !DILocation(line: 189, column: 15, scope: !550)
!567 = !DILocation(line: 190, column: 1, scope: !550)
!568 = distinct !DISubprogram(name: "lists", scope: !1, file: !1, line: 192, type: !25, scopeLine: 192, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!569 = !DILocation(line: 193, column: 23, scope: !568)
!570 = !DILocation(line: 0, scope: !568)
!571 = !DILocation(line: 194, column: 5, scope: !568)
!572 = !DILocation(line: 195, column: 5, scope: !568)
!573 = !DILocation(line: 196, column: 28, scope: !568)
!574 = !DILocation(line: 196, column: 24, scope: !568)
!575 = !DILocation(line: 196, column: 22, scope: !568)
!576 = !DILocation(line: 197, column: 5, scope: !568)
!577 = !DILocation(line: 198, column: 1, scope: !568)
!578 = !DILocation(line: 194, column: 46, scope: !568)
!579 = !DILocation(line: 194, column: 35, scope: !568)
!580 = !DILocation(line: 194, column: 42, scope: !568)
!581 = !DILocation(line: 194, column: 31, scope: !568)
!582 = !DILocation(line: 194, column: 23, scope: !568)
!583 = distinct !{!583, !571, !584, !107}
!584 = !DILocation(line: 194, column: 58, scope: !568)
!585 = distinct !DISubprogram(name: "formats", scope: !1, file: !1, line: 200, type: !25, scopeLine: 200, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !26)
!586 = !DILocation(line: 202, column: 19, scope: !585)
!587 = !DILocation(line: 201, column: 5, scope: !585)
!588 = !DILocation(line: 203, column: 1, scope: !585)
