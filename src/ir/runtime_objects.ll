; The part of the device runtime that finds a pointer's object. src/program/objects.h has the
; layouts, and names the numbers: ranks 0 to 4, and the flags of facts and of `objects`. A KnownObject is
; a { i64, i64 }.

; ---- What the checks call

; A guess at the pointer's object, which is right for nearly every access. One that fails its test
; gets gj.look_again. Only a result of OBJECT_LIVE holds for every pointer within it. This is the
; short way to one that is in a table.
define { i64, i64 } @gj.find(i64 %objects, i64 %pointer) noinline {
entry:
  %is_null = icmp ult i64 %pointer, 4096
  br i1 %is_null, label %nothing, label %start
start:
  %has_more = call i1 @gj.has(i64 %objects, i64 17) ; a scope or spans
  %directory = and i64 %objects, -32
  br i1 %has_more, label %long_way, label %table
table:
  %which = phi i64 [ 0, %start ], [ 1, %next_table ]
  %head = call { i64, i64 } @gj.pair(i64 %directory, i64 %which, i1 false)
  %slots = extractvalue { i64, i64 } %head, 0
  %classes = call i32 @gj.classes({ i64, i64 } %head)
  br label %class
class:
  %left = phi i32 [ %classes, %table ], [ %later, %advance ]
  %was_last = icmp eq i32 %left, 0
  br i1 %was_last, label %next_table, label %hash
hash:
  %size_class = call i32 @llvm.cttz.i32(i32 %left, i1 true)
  %less = sub i32 %left, 1
  %later = and i32 %left, %less
  %first = call i32 @gj.first_slot(i64 %slots, i64 %pointer, i32 %size_class)
  br label %probe
probe:
  %index = phi i32 [ %first, %hash ], [ %next, %advance ]
  %at = call i64 @gj.slot(i64 %slots, i32 %index)
  %object = call { i64, i64 } @gj.pair(i64 %at, i64 0, i1 false)
  %object_start = extractvalue { i64, i64 } %object, 0
  %facts = extractvalue { i64, i64 } %object, 1
  %place = sub i64 %pointer, %object_start
  %size = lshr i64 %facts, 24
  %is_inside = icmp ult i64 %place, %size
  %is_live = call i1 @gj.has(i64 %facts, i64 4)
  %is_found = and i1 %is_inside, %is_live
  br i1 %is_found, label %found, label %advance
advance:
  %next = add i32 %index, 1
  %is_empty = icmp eq i64 %object_start, 0
  br i1 %is_empty, label %class, label %probe
next_table:
  %was_heap = icmp ne i64 %which, 0
  br i1 %was_heap, label %long_way, label %table
found:
  ret { i64, i64 } %object
long_way:
  %guess = call { i64, i64 } @gj.guess(i64 %objects, i64 %pointer)
  ret { i64, i64 } %guess
nothing:
  %empty = insertvalue { i64, i64 } zeroinitializer, i64 %pointer, 0
  ret { i64, i64 } %empty
}

define { i64, i64 } @gj.guess(i64 %objects, i64 %pointer) noinline {
entry:
  %found = call { i64, i64 } @gj.search(i64 %objects, i64 %pointer, i1 false)
  %rank = call i64 @gj.rank({ i64, i64 } %found)
  switch i64 %rank, label %as_found [ i64 0, label %unknown
                                      i64 2, label %nothing
                                      i64 4, label %live ]
live:
  %with_spans = call i1 @gj.has(i64 %objects, i64 16)
  %covered = call { i64, i64 } @gj.with_rank({ i64, i64 } %found, i64 3)
  %result = select i1 %with_spans, { i64, i64 } %covered, { i64, i64 } %found
  ret { i64, i64 } %result
as_found:
  ret { i64, i64 } %found
unknown:
  %is_trusting = call i1 @gj.has(i64 %objects, i64 4)
  %is_address = icmp ult i64 %pointer, u0x100000000000000
  %passes = and i1 %is_trusting, %is_address
  br i1 %passes, label %all_around, label %nothing
all_around:
  %below = sub i64 %pointer, u0x8000000000
  %start = call i64 @llvm.smax.i64(i64 %below, i64 4096)
  %around = insertvalue { i64, i64 } { i64 0, i64 -128 }, i64 %start, 0 ; the largest, NO_NAME
  ret { i64, i64 } %around
nothing:
  %empty = insertvalue { i64, i64 } zeroinitializer, i64 %pointer, 0
  ret { i64, i64 } %empty
}

; A check that may pass after all; its branch is made as that of gj.require is.
define void @gj.recheck(i1 %ok, i32 %site, i64 %offset, i64 %before, i64 %size, i64 %tag, i64 %bytes, i64 %address, i64 %ruled_out, i64 %objects) noinline cold {
  br i1 %ok, label %done, label %look
look:
  call void @gj.look_again(i32 %site, i64 %offset, i64 %before, i64 %size, i64 %tag, i64 %bytes, i64 %address, i64 %ruled_out, i64 %objects)
  br label %done
done:
  ret void
}

; Decides an access that failed its test, and returns if it is right. The bits of `ruled_out` must
; be clear in the tag that its address would have.
define void @gj.look_again(i32 %site, i64 %offset, i64 %before, i64 %size, i64 %tag, i64 %bytes, i64 %address, i64 %ruled_out, i64 %objects) {
entry:
  %is_guess = call i1 @gj.has(i64 %tag, i64 64)
  br i1 %is_guess, label %look, label %fail
look:
  %pointer = sub i64 %address, %offset
  %object = call { i64, i64 } @gj.object_of_access(i64 %objects, i64 %pointer, i64 %address, i64 %bytes)
  %start = extractvalue { i64, i64 } %object, 0
  %facts = extractvalue { i64, i64 } %object, 1
  %low_bits = and i64 %address, 15
  %flags = and i64 %facts, 48
  %own_tag = or i64 %flags, %low_bits
  %is_ruled_out = call i1 @gj.has(i64 %own_tag, i64 %ruled_out)
  %is_unknown = icmp eq i64 %facts, 0
  br i1 %is_unknown, label %unknown, label %known
known:
  %fits = call i1 @gj.holds({ i64, i64 } %object, i64 %address, i64 %bytes)
  %is_right = select i1 %is_ruled_out, i1 false, i1 %fits
  %found_size = lshr i64 %facts, 24
  %found_tag = and i64 %facts, u0xFFFFFF
  %place = sub i64 %pointer, %start
  %is_within = icmp ule i64 %place, %found_size
  %found_before = select i1 %is_within, i64 %place, i64 0
  %from_start = sub i64 %address, %start
  %found_offset = sub i64 %from_start, %found_before
  br i1 %is_right, label %done, label %fail
unknown:
  %is_high = icmp uge i64 %address, u0x100000000
  %lowest = call i64 @llvm.umin.i64(i64 %pointer, i64 %address)
  %is_above_null = icmp uge i64 %lowest, 4096
  %is_not_null = or i1 %is_high, %is_above_null
  br i1 %is_not_null, label %foreign, label %fail
foreign:
  %writes = call i1 @gj.has(i64 %ruled_out, i64 16)
  %passes = call i1 @gj.may_use_unknown(i64 %objects, i64 %address, i64 %bytes, i1 %writes, i32 %site)
  %is_fine = select i1 %is_ruled_out, i1 false, i1 %passes
  %room = select i1 %passes, i64 -1, i64 0
  br i1 %is_fine, label %done, label %fail
fail:
  %a = phi i64 [ %offset, %entry ], [ %found_offset, %known ], [ %address, %unknown ], [ %address, %foreign ]
  %b = phi i64 [ %before, %entry ], [ %found_before, %known ], [ 0, %unknown ], [ 0, %foreign ]
  %c = phi i64 [ %size, %entry ], [ %found_size, %known ], [ 0, %unknown ], [ %room, %foreign ]
  %d = phi i64 [ %tag, %entry ], [ %found_tag, %known ], [ u0xFFFF80, %unknown ], [ u0xFFFFC0, %foreign ]
  call void @gj.fail(i32 %site, i64 %a, i64 %b, i64 %c, i64 %d, i64 %bytes)
  call void @gj.exit()
  unreachable
done:
  ret void
}

; The object by which an access is judged, or none. It is the pointer's, unless that may well be
; outside the object that it was made from: at its end, as x - 1 is, or in nothing at all. Unless
; pointers are strict, so may any pointer into the middle of another allocation.
define { i64, i64 } @gj.object_of_access(i64 %objects, i64 %pointer, i64 %address, i64 %bytes) {
  %both = call { i64, i64 } @gj.holding_both(i64 %objects, i64 %pointer, i64 %address, i64 %bytes)
  %own = call { i64, i64 } @gj.search(i64 %objects, i64 %pointer, i1 true)
  %hit = call { i64, i64 } @gj.search(i64 %objects, i64 %address, i1 true)
  %own_start = extractvalue { i64, i64 } %own, 0
  %hit_start = extractvalue { i64, i64 } %hit, 0
  %hit_facts = extractvalue { i64, i64 } %hit, 1
  %hit_size = lshr i64 %hit_facts, 24
  %place = sub i64 %pointer, %hit_start
  %is_at_end = icmp eq i64 %place, %hit_size
  %is_beyond = icmp ugt i64 %place, %hit_size
  %is_just_before = icmp uge i64 %place, -64
  %is_strict = call i1 @gj.has(i64 %objects, i64 2)
  %is_guarded = call i1 @gj.has(i64 %hit_facts, i64 8)
  %is_elsewhere = and i1 %is_beyond, %is_guarded
  %is_excused = select i1 %is_strict, i1 false, i1 %is_elsewhere
  %may_be_moved = or i1 %is_just_before, %is_excused
  %is_inner = icmp ne i64 %pointer, %own_start
  %is_moved = and i1 %is_inner, %may_be_moved
  %is_outside = or i1 %is_at_end, %is_moved
  %is_owned = call i1 @gj.holds({ i64, i64 } %own, i64 %pointer, i64 1)
  %may_be_hit_s = select i1 %is_owned, i1 %is_outside, i1 true
  %fits = call i1 @gj.holds({ i64, i64 } %hit, i64 %address, i64 %bytes)
  %goes_by_address = and i1 %fits, %may_be_hit_s
  %own_claims = call i1 @gj.claims({ i64, i64 } %own, i64 %pointer, i64 %address)
  %hit_claims = call i1 @gj.claims({ i64, i64 } %hit, i64 %address, i64 %address)
  %last = select i1 %hit_claims, { i64, i64 } %hit, { i64, i64 } zeroinitializer
  %third = select i1 %own_claims, { i64, i64 } %own, { i64, i64 } %last
  %second = select i1 %goes_by_address, { i64, i64 } %hit, { i64, i64 } %third
  %is_in_scope = call i1 @gj.holds({ i64, i64 } %both, i64 %address, i64 %bytes)
  %first = select i1 %is_in_scope, { i64, i64 } %both, { i64, i64 } %second
  ret { i64, i64 } %first
}

; Whether an object that was found at the pointer rules out that the access is to other memory.
define i1 @gj.claims({ i64, i64 } %object, i64 %pointer, i64 %address) {
  %start = extractvalue { i64, i64 } %object, 0
  %facts = extractvalue { i64, i64 } %object, 1
  %is_inside = call i1 @gj.has(i64 %facts, i64 6)
  %is_guarded = call i1 @gj.has(i64 %facts, i64 8)
  %highest = call i64 @llvm.smax.i64(i64 %pointer, i64 %address)
  %reaches = icmp uge i64 %highest, %start
  %is_beside = and i1 %is_guarded, %reaches
  %result = or i1 %is_inside, %is_beside
  ret i1 %result
}

; Where the heap's table has overflowed, the memory may be a block that it lacks.
define i1 @gj.may_use_unknown(i64 %objects, i64 %address, i64 %bytes, i1 %writes, i32 %site) {
entry:
  %is_lost = call i1 @gj.has_lost_blocks(i64 %objects)
  %is_trusting = call i1 @gj.has(i64 %objects, i64 4)
  %passes = or i1 %is_lost, %is_trusting
  %is_strict = call i1 @gj.has(i64 %objects, i64 2)
  %is_decided = or i1 %passes, %is_strict
  br i1 %is_decided, label %decided, label %ask
decided:
  %end = call i64 @llvm.uadd.sat.i64(i64 %address, i64 %bytes)
  %is_address = icmp ult i64 %end, u0x100000000000000
  %result = and i1 %passes, %is_address
  ret i1 %result
ask:
  %channel = call ptr @gj.channel()
  %kernel = call i64 @gj.kernel()
  %answer = call i1 @gj.use_host_memory(ptr %channel, i64 %kernel, i32 %site, i64 %address, i64 %bytes, i1 %writes)
  ret i1 %answer
}

; ---- Searching

; The object of the highest rank at the address. Unless it reads `anew`, it may miss what was added
; while the kernel ran.
define { i64, i64 } @gj.search(i64 %objects, i64 %address, i1 %anew) noinline {
entry:
  br label %scope
scope:
  %scopes = phi i64 [ %objects, %entry ], [ %outer, %leave ]
  %best = phi { i64, i64 } [ zeroinitializer, %entry ], [ %better, %leave ]
  %base = and i64 %scopes, -32
  %is_scope = call i1 @gj.has(i64 %scopes, i64 1)
  br i1 %is_scope, label %enter, label %table
enter:
  %head = call { i64, i64 } @gj.pair(i64 %base, i64 0, i1 false)
  %outer = extractvalue { i64, i64 } %head, 0
  %count = extractvalue { i64, i64 } %head, 1
  br label %compare
compare:
  %index = phi i64 [ %count, %enter ], [ %earlier, %compare ]
  %so_far = phi { i64, i64 } [ %best, %enter ], [ %better, %compare ]
  %object = call { i64, i64 } @gj.pair(i64 %base, i64 %index, i1 false)
  %better = call { i64, i64 } @gj.better({ i64, i64 } %so_far, { i64, i64 } %object, i64 %address)
  %earlier = sub i64 %index, 1
  %is_last = icmp eq i64 %earlier, 0
  br i1 %is_last, label %leave, label %compare
leave:
  br label %scope
table:
  %which = phi i64 [ 0, %scope ], [ 1, %table ]
  %before = phi { i64, i64 } [ %best, %scope ], [ %found, %table ]
  %found = call { i64, i64 } @gj.search_table(i64 %base, i64 %which, { i64, i64 } %before, i64 %address, i1 %anew)
  %is_live = call i1 @gj.is_live({ i64, i64 } %found)
  %was_heap = icmp ne i64 %which, 0
  %is_done = or i1 %is_live, %was_heap
  br i1 %is_done, label %done, label %table
done:
  ret { i64, i64 } %found
}

define { i64, i64 } @gj.search_table(i64 %directory, i64 %which, { i64, i64 } %given, i64 %address, i1 %anew) {
entry:
  %table = call { i64, i64 } @gj.pair(i64 %directory, i64 %which, i1 %anew)
  %slots = extractvalue { i64, i64 } %table, 0
  %classes = call i32 @gj.classes({ i64, i64 } %table)
  br label %class
class:
  %left = phi i32 [ %classes, %entry ], [ %later, %probe ]
  %best = phi { i64, i64 } [ %given, %entry ], [ %better, %probe ]
  %is_live = call i1 @gj.is_live({ i64, i64 } %best)
  %was_last = icmp eq i32 %left, 0
  %is_done = or i1 %is_live, %was_last
  br i1 %is_done, label %done, label %hash
hash:
  %size_class = call i32 @llvm.cttz.i32(i32 %left, i1 true)
  %less = sub i32 %left, 1
  %later = and i32 %left, %less
  %first = call i32 @gj.first_slot(i64 %slots, i64 %address, i32 %size_class)
  br label %probe
probe:
  %index = phi i32 [ %first, %hash ], [ %next, %probe ]
  %so_far = phi { i64, i64 } [ %best, %hash ], [ %better, %probe ]
  %at = call i64 @gj.slot(i64 %slots, i32 %index)
  %object = call { i64, i64 } @gj.pair(i64 %at, i64 0, i1 %anew)
  %better = call { i64, i64 } @gj.better({ i64, i64 } %so_far, { i64, i64 } %object, i64 %address)
  %next = add i32 %index, 1
  %start = extractvalue { i64, i64 } %object, 0
  %is_empty = icmp eq i64 %start, 0
  %is_found = call i1 @gj.is_live({ i64, i64 } %better)
  %is_over = or i1 %is_empty, %is_found
  br i1 %is_over, label %class, label %probe
done:
  ret { i64, i64 } %best
}

; Arguments may overlap, and so may locals that do not live at the same time. This is one that has
; the pointer and the access, or none.
define { i64, i64 } @gj.holding_both(i64 %objects, i64 %pointer, i64 %address, i64 %bytes) {
entry:
  br label %scope
scope:
  %scopes = phi i64 [ %objects, %entry ], [ %outer, %advance ]
  %is_scope = call i1 @gj.has(i64 %scopes, i64 1)
  br i1 %is_scope, label %enter, label %none
enter:
  %base = and i64 %scopes, -32
  %head = call { i64, i64 } @gj.pair(i64 %base, i64 0, i1 false)
  %outer = extractvalue { i64, i64 } %head, 0
  %count = extractvalue { i64, i64 } %head, 1
  br label %compare
compare:
  %index = phi i64 [ %count, %enter ], [ %earlier, %advance ]
  %object = call { i64, i64 } @gj.pair(i64 %base, i64 %index, i1 false)
  %has_pointer = call i1 @gj.holds({ i64, i64 } %object, i64 %pointer, i64 0)
  %has_access = call i1 @gj.holds({ i64, i64 } %object, i64 %address, i64 %bytes)
  %has_both = and i1 %has_pointer, %has_access
  br i1 %has_both, label %found, label %advance
advance:
  %earlier = sub i64 %index, 1
  %is_last = icmp eq i64 %earlier, 0
  br i1 %is_last, label %scope, label %compare
found:
  ret { i64, i64 } %object
none:
  ret { i64, i64 } zeroinitializer
}

; Whichever has the higher rank at the address. The first has that rank already.
define { i64, i64 } @gj.better({ i64, i64 } %best, { i64, i64 } %object, i64 %address) {
  %start = extractvalue { i64, i64 } %object, 0
  %facts = extractvalue { i64, i64 } %object, 1
  %size = lshr i64 %facts, 24
  %place = sub i64 %address, %start
  %is_inside = icmp ult i64 %place, %size
  %from_near = add i64 %place, 16
  %with_near = add i64 %size, 16
  %is_near = icmp ule i64 %from_near, %with_near
  %own = call i64 @gj.rank({ i64, i64 } %object)
  %exists = icmp ugt i64 %own, 2
  %counts = and i1 %is_near, %exists
  %outside = zext i1 %counts to i64
  %rank = select i1 %is_inside, i64 %own, i64 %outside
  %best_rank = call i64 @gj.rank({ i64, i64 } %best)
  %wins = icmp ugt i64 %rank, %best_rank
  %ranked = call { i64, i64 } @gj.with_rank({ i64, i64 } %object, i64 %rank)
  %result = select i1 %wins, { i64, i64 } %ranked, { i64, i64 } %best
  ret { i64, i64 } %result
}

; ---- The heap

; A block's slots are those of any earlier block with the same start, so that the table lasts.
define void @gj.note_block(i64 %objects, ptr %block, i64 %bytes) noinline {
entry:
  %start = ptrtoint ptr %block to i64
  %has_failed = icmp eq ptr %block, null
  br i1 %has_failed, label %done, label %note
note:
  %size = call i64 @llvm.umax.i64(i64 %bytes, i64 1)
  %high = shl i64 %size, 24
  %facts = or i64 %high, u0xFFFF0C ; NAME_OF_BLOCK, guarded and live
  %old = call i64 @gj.set_block(i64 %objects, i64 %start, i64 %facts)
  br label %done
done:
  ret void
}

; Where unknown memory is trusted, a block may have come from another compiler's kernel.
define void @gj.forget_block(i64 %objects, ptr %block, i32 %site) noinline {
entry:
  %pointer = ptrtoint ptr %block to i64
  %is_null = icmp eq ptr %block, null
  br i1 %is_null, label %done, label %look
look:
  %object = call { i64, i64 } @gj.search(i64 %objects, i64 %pointer, i1 true)
  %start = extractvalue { i64, i64 } %object, 0
  %facts = extractvalue { i64, i64 } %object, 1
  %name = and i64 %facts, u0xFFFF80
  %is_block = icmp eq i64 %name, u0xFFFF00
  %is_start = icmp eq i64 %start, %pointer
  %is_from_malloc = and i1 %is_block, %is_start
  br i1 %is_from_malloc, label %forget, label %other
forget:
  %freed = call { i64, i64 } @gj.with_rank({ i64, i64 } %object, i64 2)
  %freed_facts = extractvalue { i64, i64 } %freed, 1
  %old = call i64 @gj.set_block(i64 %objects, i64 %start, i64 %freed_facts)
  call void @llvm.nvvm.membar.gl()
  %was_live = call i1 @gj.has(i64 %old, i64 4)
  br i1 %was_live, label %done, label %fail
other:
  %is_lost = call i1 @gj.has_lost_blocks(i64 %objects)
  %is_trusting = call i1 @gj.has(i64 %objects, i64 4)
  %may_be_block = or i1 %is_lost, %is_trusting
  %is_known = call i1 @gj.claims({ i64, i64 } %object, i64 %pointer, i64 %pointer)
  %is_low = icmp ult i64 %pointer, u0x100000000
  %is_odd = call i1 @gj.has(i64 %pointer, i64 u0xFF0000000000000F)
  %is_wild = or i1 %is_low, %is_odd
  %is_wrong = or i1 %is_known, %is_wild
  %passes = select i1 %is_wrong, i1 false, i1 %may_be_block
  br i1 %passes, label %done, label %fail
fail:
  %fault = phi i64 [ 1, %forget ], [ 2, %other ] ; a HeapFault
  call void @gj.fail(i32 %site, i64 %fault, i64 %pointer, i64 0, i64 0, i64 0)
  call void @gj.exit()
  unreachable
done:
  ret void
}

define void @gj.before_free(i64 %objects, ptr %block) {
  %site = call i32 @gj.site(i32 16) ; SITE_HEAP
  call void @gj.forget_block(i64 %objects, ptr %block, i32 %site)
  ret void
}

; For an access whose bounds may be from before a call of free.
define void @gj.check_unfreed(i64 %objects, ptr %accessed) {
  %address = ptrtoint ptr %accessed to i64
  %object = call { i64, i64 } @gj.search(i64 %objects, i64 %address, i1 true)
  %rank = call i64 @gj.rank({ i64, i64 } %object)
  %is_freed = icmp eq i64 %rank, 2
  br i1 %is_freed, label %fail, label %done
fail:
  %site = call i32 @gj.site(i32 16) ; SITE_HEAP
  call void @gj.fail_apart(i32 %site, i64 0, i64 %address, i64 0, i64 0, i64 0)
  call void @gj.exit()
  unreachable
done:
  ret void
}

; Returns the facts that its first slot had, so that of two threads that free it, one knows.
define i64 @gj.set_block(i64 %objects, i64 %start, i64 %facts) noinline {
entry:
  %heap = call i64 @gj.heap_table(i64 %objects)
  %size = lshr i64 %facts, 24
  %reach = add i64 %size, 16
  %at_least = or i64 %reach, 63
  %zeros = call i64 @llvm.ctlz.i64(i64 %at_least, i1 true)
  %doublings = sub i64 59, %zeros
  %wide_class = lshr i64 %doublings, 1
  %size_class = trunc i64 %wide_class to i32
  %bit = shl i64 1, %wide_class
  call void @gj.add_classes(i64 %heap, i64 %bit)
  %low = sub i64 %start, 16
  %high = add i64 %start, %size
  %old = call i64 @gj.set_slot(i64 %heap, i64 %low, i32 %size_class, i64 %start, i64 %facts)
  %same = call i64 @gj.set_slot(i64 %heap, i64 %high, i32 %size_class, i64 %start, i64 %facts)
  ret i64 %old
}

; Once a search for a slot is too long, the table counts as overflowed, and is not used again.
define i64 @gj.set_slot(i64 %heap, i64 %address, i32 %size_class, i64 %start, i64 %facts) {
entry:
  %table = call { i64, i64 } @gj.pair(i64 %heap, i64 0, i1 true)
  %slots = extractvalue { i64, i64 } %table, 0
  %classes = extractvalue { i64, i64 } %table, 1
  %first = call i32 @gj.first_slot(i64 %slots, i64 %address, i32 %size_class)
  %last = add i32 %first, 2048
  %is_lost = icmp slt i64 %classes, 0
  br i1 %is_lost, label %overflow, label %probe
probe:
  %index = phi i32 [ %first, %entry ], [ %next, %advance ]
  %at = call i64 @gj.slot(i64 %slots, i32 %index)
  %slot = inttoptr i64 %at to ptr
  %swap = cmpxchg ptr %slot, i64 0, i64 %start syncscope("device") monotonic monotonic
  %owner = extractvalue { i64, i1 } %swap, 0
  %was_empty = icmp eq i64 %owner, 0
  %was_own = icmp eq i64 %owner, %start
  %is_ours = or i1 %was_empty, %was_own
  br i1 %is_ours, label %write, label %advance
advance:
  %next = add i32 %index, 1
  %is_too_long = icmp eq i32 %index, %last
  br i1 %is_too_long, label %overflow, label %probe
write:
  %field = getelementptr i64, ptr %slot, i32 1
  %old = atomicrmw xchg ptr %field, i64 %facts syncscope("device") monotonic
  ret i64 %old
overflow:
  call void @gj.add_classes(i64 %heap, i64 u0x8000000000000000)
  ret i64 4
}

define void @gj.add_classes(i64 %table, i64 %bits) {
  %slots = inttoptr i64 %table to ptr
  %classes = getelementptr i64, ptr %slots, i32 1
  %old = atomicrmw or ptr %classes, i64 %bits syncscope("device") monotonic
  ret void
}

define i1 @gj.has_lost_blocks(i64 %objects) {
  %heap = call i64 @gj.heap_table(i64 %objects)
  %table = call { i64, i64 } @gj.pair(i64 %heap, i64 0, i1 true)
  %classes = extractvalue { i64, i64 } %table, 1
  %result = icmp slt i64 %classes, 0
  ret i1 %result
}

define i64 @gj.heap_table(i64 %objects) {
entry:
  br label %scope
scope:
  %scopes = phi i64 [ %objects, %entry ], [ %outer, %leave ]
  %base = and i64 %scopes, -32
  %is_scope = call i1 @gj.has(i64 %scopes, i64 1)
  br i1 %is_scope, label %leave, label %done
leave:
  %head = call { i64, i64 } @gj.pair(i64 %base, i64 0, i1 false)
  %outer = extractvalue { i64, i64 } %head, 0
  br label %scope
done:
  %heap = add i64 %base, 16
  ret i64 %heap
}

; ---- Parts

; A KnownObject, an ObjectTable and the head of a scope are each two words.
define { i64, i64 } @gj.pair(i64 %base, i64 %index, i1 %anew) {
entry:
  %pairs = inttoptr i64 %base to ptr
  %at = getelementptr { i64, i64 }, ptr %pairs, i64 %index
  br i1 %anew, label %uncached, label %cached
cached:
  %pair = load { i64, i64 }, ptr %at, align 16
  ret { i64, i64 } %pair
uncached:
  %current = load volatile { i64, i64 }, ptr %at, align 16
  ret { i64, i64 } %current
}

; None once the table has overflowed.
define i32 @gj.classes({ i64, i64 } %table) {
  %all = extractvalue { i64, i64 } %table, 1
  %usable = call i64 @llvm.smax.i64(i64 %all, i64 0)
  %classes = trunc i64 %usable to i32
  ret i32 %classes
}

define i32 @gj.first_slot(i64 %slots, i64 %address, i32 %size_class) {
  %doubled = shl i32 %size_class, 1
  %granule_bits = add i32 %doubled, 6
  %shift = zext i32 %granule_bits to i64
  %granule = lshr i64 %address, %shift
  %low = trunc i64 %granule to i32
  %salt = shl i32 %size_class, 27
  %key = add i32 %low, %salt
  %hash = mul i32 %key, u0x9E3779B1
  %unused_bits = call i32 @gj.unused_bits(i64 %slots)
  %index = lshr i32 %hash, %unused_bits
  ret i32 %index
}

; The index wraps.
define i64 @gj.slot(i64 %slots, i32 %index) {
  %unused_bits = call i32 @gj.unused_bits(i64 %slots)
  %mask = lshr i32 -1, %unused_bits
  %wrapped = and i32 %index, %mask
  %wide = zext i32 %wrapped to i64
  %offset = shl i64 %wide, 4
  %base = and i64 %slots, -32
  %address = add i64 %base, %offset
  ret i64 %address
}

; Of an index into the table.
define i32 @gj.unused_bits(i64 %slots) {
  %low = trunc i64 %slots to i32
  %negated = sub i32 0, %low
  %result = and i32 %negated, 31
  ret i32 %result
}

; Whether the object exists, and has these bytes.
define i1 @gj.holds({ i64, i64 } %object, i64 %address, i64 %bytes) {
  %start = extractvalue { i64, i64 } %object, 0
  %facts = extractvalue { i64, i64 } %object, 1
  %size = lshr i64 %facts, 24
  %place = sub i64 %address, %start
  %end = call i64 @llvm.uadd.sat.i64(i64 %place, i64 %bytes)
  %fits = icmp ule i64 %end, %size
  %rank = call i64 @gj.rank({ i64, i64 } %object)
  %is_near = icmp eq i64 %rank, 1
  %is_inside = icmp ugt i64 %rank, 2
  %exists = or i1 %is_near, %is_inside
  %result = and i1 %fits, %exists
  ret i1 %result
}

define i64 @gj.rank({ i64, i64 } %object) {
  %facts = extractvalue { i64, i64 } %object, 1
  %rank = and i64 %facts, 7
  ret i64 %rank
}

define i1 @gj.is_live({ i64, i64 } %object) {
  %facts = extractvalue { i64, i64 } %object, 1
  %result = call i1 @gj.has(i64 %facts, i64 4)
  ret i1 %result
}

define { i64, i64 } @gj.with_rank({ i64, i64 } %object, i64 %rank) {
  %facts = extractvalue { i64, i64 } %object, 1
  %rest = and i64 %facts, -8
  %ranked = or i64 %rest, %rank
  %result = insertvalue { i64, i64 } %object, i64 %ranked, 1
  ret { i64, i64 } %result
}

define i1 @gj.has(i64 %word, i64 %bits) {
  %common = and i64 %word, %bits
  %result = icmp ne i64 %common, 0
  ret i1 %result
}

; ---- Provided by each back end

; Whether memory that is in no object can be used. If so, the site gets a warning.
declare i1 @gj.use_host_memory(ptr, i64, i32, i64, i64, i1)

declare i64 @llvm.smax.i64(i64, i64)

declare i64 @llvm.umax.i64(i64, i64)

declare i64 @llvm.umin.i64(i64, i64)

declare i64 @llvm.uadd.sat.i64(i64, i64)

declare i64 @llvm.ctlz.i64(i64, i1)

declare i32 @llvm.cttz.i32(i32, i1)
