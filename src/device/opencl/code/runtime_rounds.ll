; How the threads of a block wait for each other in rounds; see rounds.c. The form is that of
; runtime_ptx.ll.

; A thread's own state. Its fields are what it waits for, whether it runs in this round, the round,
; the lane whose value it wants, the lanes that it met, those with its own value, those that are
; missing, and the values that it brings and gets. It waits for a mask, and below that one of
;
;   0 nothing, as it has ended   1 the block   2 the next round   3 and up: a meeting of lanes
%gj.Turn = type { i64, i32, i32, i32, i32, i32, i32, i64, i64 }

; The last rounds in which some thread was alive, was not at a barrier, and ran; then a zero.
@gj.last_rounds = internal addrspace(3) global [4 x i32] undef, align 4

; What each thread waits for, and its value.
@gj.slots = external addrspace(3) global [0 x [2 x i64]], align 16

define void @gj.await_block() {
  call void @gj.await(i64 1)
  ret void
}

define void @gj.pause() {
  call void @gj.await(i64 2)
  ret void
}

define void @gj.finish() {
  call void @gj.await(i64 0)
  ret void
}

define void @gj.await(i64 %what) {
  %turn = call ptr @gj.turn()
  store i64 %what, ptr %turn
  call void @gj.yield()
  ret void
}

; As gj.exchange. Lanes that ask who is active meet those that are at the same place.
define { i64, i32 } @gj.await_warp(i32 %kind, i32 %mask, i64 %value, i32 %lane, i32 %clamp, i32 %place) {
entry:
  %turn = call ptr @gj.turn()
  %source = call i32 @gj.source_lane(i32 %kind, i32 %lane, i32 %clamp)
  %source_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 3
  store i32 %source, ptr %source_field
  %value_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 7
  store i64 %value, ptr %value_field
  %is_active = icmp eq i32 %kind, 3 ; MEET_ACTIVE
  %by_place = add i32 %place, 64
  %number = select i1 %is_active, i32 %by_place, i32 %kind
  %what = call i64 @gj.words(i32 %number, i32 %mask)
  call void @gj.await(i64 %what)
  %members = call i32 @gj.turn_word(ptr %turn, i32 5)
  %same = call i32 @gj.turn_word(ptr %turn, i32 6)
  %missing = call i32 @gj.turn_word(ptr %turn, i32 7)
  %all_same = icmp eq i32 %same, %members
  %others = xor i32 %members, %same
  %is_yes = icmp ne i64 %value, 0
  %ballot = select i1 %is_yes, i32 %same, i32 %others
  switch i32 %kind, label %shuffle [ i32 3, label %done
                                     i32 4, label %done
                                     i32 10, label %all
                                     i32 11, label %any
                                     i32 12, label %uniform
                                     i32 13, label %vote
                                     i32 14, label %match
                                     i32 15, label %match_all ]
shuffle:
  %got_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 8
  %got = load i64, ptr %got_field
  %is_outside = icmp slt i32 %source, 0
  %shuffled = select i1 %is_outside, i64 %value, i64 %got
  %low = trunc i64 %shuffled to i32
  %is_inside = xor i1 %is_outside, true
  br label %done
all:
  %is_all = icmp eq i32 %ballot, %members
  %all_word = zext i1 %is_all to i32
  br label %done
any:
  %is_any = icmp ne i32 %ballot, 0
  %any_word = zext i1 %is_any to i32
  br label %done
uniform:
  %uniform_word = zext i1 %all_same to i32
  br label %done
vote:
  br label %done
match:
  br label %done
match_all:
  %matched = select i1 %all_same, i32 %members, i32 0
  br label %done
done:
  %first = phi i32 [ %members, %entry ], [ %members, %entry ], [ %low, %shuffle ], [ %all_word, %all ], [ %any_word, %any ], [ %uniform_word, %uniform ], [ %ballot, %vote ], [ %same, %match ], [ %matched, %match_all ]
  %flag = phi i1 [ false, %entry ], [ false, %entry ], [ %is_inside, %shuffle ], [ false, %all ], [ false, %any ], [ false, %uniform ], [ false, %vote ], [ false, %match ], [ %all_same, %match_all ]
  %second = zext i1 %flag to i32
  %result = call i64 @gj.words(i32 %first, i32 %second)
  %part = insertvalue { i64, i32 } undef, i64 %result, 0
  %both = insertvalue { i64, i32 } %part, i32 %missing, 1
  ret { i64, i32 } %both
}

; Of a shuffle, or -1 if that is outside its segment. The clamp has the last lane of a segment in its
; low byte, and in the next the bits that name the segment.
define i32 @gj.source_lane(i32 %kind, i32 %lane, i32 %clamp) {
  %thread = call i32 @gj.thread()
  %own = and i32 %thread, 31
  %operand = and i32 %lane, 31
  %high = lshr i32 %clamp, 8
  %segment = and i32 %high, 31
  %within = xor i32 %segment, 31
  %start = and i32 %own, %segment
  %last = and i32 %clamp, %within
  %bound = or i32 %start, %last
  %offset = and i32 %operand, %within
  %direct = or i32 %start, %offset
  %above = sub i32 %own, %operand
  %below = add i32 %own, %operand
  %across = xor i32 %own, %operand
  %is_up = icmp eq i32 %kind, 7 ; MEET_SHUFFLE_UP
  %is_down = icmp eq i32 %kind, 8
  %is_xor = icmp eq i32 %kind, 9
  %third = select i1 %is_xor, i32 %across, i32 %direct
  %second = select i1 %is_down, i32 %below, i32 %third
  %source = select i1 %is_up, i32 %above, i32 %second
  %is_before = icmp slt i32 %source, %bound
  %is_after = icmp sgt i32 %source, %bound
  %is_outside = select i1 %is_up, i1 %is_before, i1 %is_after
  %result = select i1 %is_outside, i32 -1, i32 %source
  ret i32 %result
}

define i32 @gj.begin_rounds(ptr %turn) {
  store %gj.Turn { i64 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0, i64 0, i64 0 }, ptr %turn
  store [4 x i32] zeroinitializer, ptr addrspace(3) @gj.last_rounds
  call void @gj.barrier()
  %last = getelementptr i32, ptr addrspace(3) @gj.last_rounds, i32 3
  %zero = load volatile i32, ptr addrspace(3) %last
  ret i32 %zero
}

define i1 @gj.goes_on(ptr %turn) {
  %runs = call i32 @gj.turn_word(ptr %turn, i32 2)
  %result = icmp ne i32 %runs, 0
  ret i1 %result
}

; Returns whether any thread is alive. If none has run since the last round, a meeting can never be
; complete, and goes on with its lanes missing.
define i1 @gj.end_round(ptr %turn, i1 %has_warps) {
entry:
  %what = load i64, ptr %turn
  %kind = trunc i64 %what to i32
  %ran_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 1
  %ran = load i32, ptr %ran_field
  %round_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 2
  %last = load i32, ptr %round_field
  %round = add i32 %last, 1
  store i32 %round, ptr %round_field
  %is_alive = icmp ne i32 %kind, 0
  %is_busy = icmp ugt i32 %kind, 1
  %has_run = icmp ne i32 %ran, 0
  call void @gj.stamp(i1 %is_alive, i32 0, i32 %round)
  call void @gj.stamp(i1 %is_busy, i32 1, i32 %round)
  br i1 %has_warps, label %post, label %wait
post:
  call void @gj.stamp(i1 %has_run, i32 2, i32 %round)
  %thread = call i32 @gj.thread()
  %slot = getelementptr [2 x i64], ptr addrspace(3) @gj.slots, i32 %thread
  store i64 %what, ptr addrspace(3) %slot
  %value_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 7
  %value = load i64, ptr %value_field
  %value_slot = getelementptr i64, ptr addrspace(3) %slot, i32 1
  store i64 %value, ptr addrspace(3) %value_slot
  br label %wait
wait:
  call void @gj.barrier()
  %any_alive = call i1 @gj.has_stamp(i32 0, i32 %round)
  %any_busy = call i1 @gj.has_stamp(i32 1, i32 %round)
  %is_at_barrier = icmp eq i32 %kind, 1
  %none_busy = xor i1 %any_busy, true
  %is_free = select i1 %is_at_barrier, i1 %none_busy, i1 %is_alive
  %is_meeting = icmp ugt i32 %kind, 2
  %meets = and i1 %has_warps, %is_meeting
  br i1 %meets, label %meet, label %done
meet:
  %is_whole = call i1 @gj.look_around(ptr %turn)
  %any_ran = call i1 @gj.has_stamp(i32 2, i32 %round)
  %is_stuck = xor i1 %any_ran, true
  %is_over = or i1 %is_whole, %is_stuck
  br label %done
done:
  %goes_on = phi i1 [ %is_free, %wait ], [ %is_over, %meet ]
  %runs = zext i1 %goes_on to i32
  store i32 %runs, ptr %ran_field
  call void @gj.barrier()
  ret i1 %any_alive
}

; Fills in the turn from the slots of its warp. Returns whether no lane is missing.
define i1 @gj.look_around(ptr %turn) {
entry:
  %what = load i64, ptr %turn
  %value_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 7
  %value = load i64, ptr %value_field
  %source = call i32 @gj.turn_word(ptr %turn, i32 4)
  %thread = call i32 @gj.thread()
  %first = and i32 %thread, -32
  %threads = call i32 @gj.threads()
  %rest = sub i32 %threads, %first
  %count = call i32 @llvm.umin.i32(i32 %rest, i32 32)
  br label %look
look:
  %lane = phi i32 [ 0, %entry ], [ %next, %look ]
  %members = phi i32 [ 0, %entry ], [ %more_members, %look ]
  %same = phi i32 [ 0, %entry ], [ %more_same, %look ]
  %alive = phi i32 [ 0, %entry ], [ %more_alive, %look ]
  %got = phi i64 [ 0, %entry ], [ %now_got, %look ]
  %other = add i32 %first, %lane
  %slot = getelementptr [2 x i64], ptr addrspace(3) @gj.slots, i32 %other
  %its_what = load i64, ptr addrspace(3) %slot
  %value_slot = getelementptr i64, ptr addrspace(3) %slot, i32 1
  %its_value = load i64, ptr addrspace(3) %value_slot
  %is_here = icmp eq i64 %its_what, %what
  %is_same = icmp eq i64 %its_value, %value
  %is_alive = icmp ne i64 %its_what, 0
  %more_members = call i32 @gj.with_lane(i32 %members, i1 %is_here, i32 %lane)
  %more_same = call i32 @gj.with_lane(i32 %same, i1 %is_same, i32 %lane)
  %more_alive = call i32 @gj.with_lane(i32 %alive, i1 %is_alive, i32 %lane)
  %is_source = icmp eq i32 %lane, %source
  %gives = and i1 %is_source, %is_here
  %now_got = select i1 %gives, i64 %its_value, i64 %got
  %next = add i32 %lane, 1
  %is_last = icmp eq i32 %next, %count
  br i1 %is_last, label %done, label %look
done:
  %high = lshr i64 %what, 32
  %mask = trunc i64 %high to i32
  %elsewhere = xor i32 %more_alive, %more_members
  %missing = and i32 %mask, %elsewhere
  %agreeing = and i32 %more_same, %more_members
  %members_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 4
  store i32 %more_members, ptr %members_field
  %same_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 5
  store i32 %agreeing, ptr %same_field
  %missing_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 6
  store i32 %missing, ptr %missing_field
  %got_field = getelementptr %gj.Turn, ptr %turn, i32 0, i32 8
  store i64 %now_got, ptr %got_field
  %is_whole = icmp eq i32 %missing, 0
  ret i1 %is_whole
}

define void @gj.stamp(i1 %holds, i32 %which, i32 %round) {
  br i1 %holds, label %write, label %done
write:
  %stamp = getelementptr i32, ptr addrspace(3) @gj.last_rounds, i32 %which
  store i32 %round, ptr addrspace(3) %stamp
  br label %done
done:
  ret void
}

define i1 @gj.has_stamp(i32 %which, i32 %round) {
  %stamp = getelementptr i32, ptr addrspace(3) @gj.last_rounds, i32 %which
  %last = load i32, ptr addrspace(3) %stamp
  %result = icmp eq i32 %last, %round
  ret i1 %result
}

define i32 @gj.with_lane(i32 %lanes, i1 %holds, i32 %lane) {
  %one = zext i1 %holds to i32
  %bit = shl i32 %one, %lane
  %result = or i32 %lanes, %bit
  ret i32 %result
}

define i32 @gj.turn_word(ptr %turn, i32 %index) {
  %field = getelementptr i32, ptr %turn, i32 %index
  %word = load i32, ptr %field
  ret i32 %word
}

declare i64 @gj.words(i32, i32)

declare i32 @gj.thread()

declare i32 @gj.threads()

declare ptr @gj.turn() nounwind readnone willreturn

declare void @gj.yield() convergent nomerge

declare void @gj.barrier() convergent

declare i32 @llvm.umin.i32(i32, i32)
