/* Runs a program, by backtracking. It has no effect, so when it runs short of room or of time `re` starts afresh. That
 * also lets a signal interrupt a match that never ends. */

#define PYL_MOST_CHOICES 4096
#define PYL_MOST_MATCH_WORK (1 << 24)
#define PYL_UNMATCHED (-1)
#define PYL_MATCH_GIVEN_UP (-2)

/* What a step may still try. For a mark it is what to put back: its position, and the group that had ended last. */
typedef struct {
    int32_t step;
    int32_t position;
    int32_t limit;
} PylChoice;

/* The GIL guards it, and no match starts while another runs. */
static PylChoice pyl_choices[PYL_MOST_CHOICES];

typedef struct {
    const PylProgram *program;
    const uint8_t *text;
    int32_t end;
    int32_t work_left;
    int32_t turns; /* Of all the loops that have a bound, and so at least those of any one. */
    int32_t last_group;
    int must_reach_end;
    int32_t marks[2 * PYL_MOST_GROUPS];
} PylMatching;

PYL_INLINE unsigned pyl_symbol_at(const uint8_t *text, int32_t end, int32_t position) {
    return position < end ? text[position] : PYL_END_OF_TEXT;
}

/* Gives the end of the match, or one of the two failures. A plain failure leaves the marks as they were. The choices
 * before `bottom` are those of a match that waits for this one. */
PYL_OUTLINE int32_t pyl_run_steps(PylMatching *matching, const PylStep *step, int32_t at, PylChoice *bottom) {
    const PylStep *steps = matching->program->steps;
    const PylSymbols *sets = matching->program->sets, *set;
    const uint8_t *text = matching->text;
    const int32_t end = matching->end;
    PylChoice *top = bottom;
    int32_t limit, start;
    unsigned symbol;
#define PYL_MAY_START(step, position) pyl_has_symbol(&sets[(step)->first], pyl_symbol_at(text, end, position))
#define PYL_KEEP_CHOICE(position, limit)                                                                               \
    if (PYL_UNLIKELY(top == pyl_choices + PYL_MOST_CHOICES))                                                           \
        return PYL_MATCH_GIVEN_UP;                                                                                     \
    *top++ = (PylChoice) {                                                                                             \
        (int32_t)(step - steps), position, limit                                                                       \
    }
    for (;; step++) {
    again:
        set = &sets[step->set];
        switch (step->kind) {
        case PYL_STEP_ONE:
            if (!pyl_has_symbol(set, pyl_symbol_at(text, end, at++)))
                break;
            continue;
        case PYL_STEP_RUN:
        case PYL_STEP_WHOLE_RUN:
            for (start = at, limit = at + Py_MIN(step->most, end - at); at < limit && pyl_has_symbol(set, text[at]);)
                at++;
            matching->work_left -= at - start;
            if (PYL_UNLIKELY(matching->work_left < 0))
                return PYL_MATCH_GIVEN_UP;
            if (at - start < step->least)
                break;
            if (step->kind == PYL_STEP_WHOLE_RUN)
                continue;
            limit = start + step->least;
        shorten:
            while (at > limit && !PYL_MAY_START(step + 1, at))
                at--;
            if (at > limit) {
                PYL_KEEP_CHOICE(at - 1, limit);
            }
            continue;
        case PYL_STEP_LAZY_RUN:
            for (start = at, limit = at + Py_MIN(step->least, end - at); at < limit && pyl_has_symbol(set, text[at]);)
                at++;
            matching->work_left -= at - start;
            if (at - start < step->least)
                break;
            limit = start + Py_MIN(step->most, end - start);
        lengthen:
            for (start = at;
                 at < limit && !pyl_has_symbol(&sets[step[1].first], text[at]) && pyl_has_symbol(set, text[at]);)
                at++;
            matching->work_left -= at - start;
            if (PYL_UNLIKELY(matching->work_left < 0))
                return PYL_MATCH_GIVEN_UP;
            if (at < limit && pyl_has_symbol(set, text[at])) {
                PYL_KEEP_CHOICE(at + 1, limit);
            }
            continue;
        case PYL_STEP_FORK:
            symbol = pyl_symbol_at(text, end, at);
            while (!pyl_has_symbol(&sets[step[1].first], symbol)) {
                if ((step = steps + step->other)->kind != PYL_STEP_FORK)
                    goto again;
            }
            if (pyl_has_symbol(&sets[steps[step->other].first], symbol)) {
                PYL_KEEP_CHOICE(at, 0);
            }
            continue;
        case PYL_STEP_JUMP:
            if (PYL_UNLIKELY(--matching->work_left < 0 || (step->least && ++matching->turns >= step->least)))
                return PYL_MATCH_GIVEN_UP;
            step = steps + step->other;
            goto again;
        case PYL_STEP_MARK:
            PYL_KEEP_CHOICE(matching->marks[step->least], matching->last_group);
            matching->marks[step->least] = at;
            matching->last_group = step->least % 2 ? step->least / 2 + 1 : matching->last_group;
            continue;
        case PYL_STEP_START:
        case PYL_STEP_LINE_START:
            if (at && (step->kind == PYL_STEP_START || text[at - 1] != '\n'))
                break;
            continue;
        case PYL_STEP_BEFORE:
        case PYL_STEP_LAST_LINE:
            if (!pyl_has_symbol(set, pyl_symbol_at(text, end, at)) ||
                (step->kind == PYL_STEP_LAST_LINE && at + 1 < end))
                break;
            continue;
        case PYL_STEP_BOUNDARY:
            if (((at && pyl_has_symbol(set, text[at - 1])) != pyl_has_symbol(set, pyl_symbol_at(text, end, at))) !=
                step->least)
                break;
            continue;
        case PYL_STEP_LOOK:
            limit = at >= step->least && PYL_MAY_START(step + 1, at - step->least)
                        ? pyl_run_steps(matching, step + 1, at - step->least, top)
                        : PYL_UNMATCHED;
            if (limit == PYL_MATCH_GIVEN_UP)
                return limit;
            if ((limit >= 0) != step->most)
                break;
            step = steps + step->other;
            goto again;
        case PYL_STEP_ACCEPT:
            if (matching->must_reach_end && at != end)
                break;
            return at;
        case PYL_STEP_LOOKED:
            return at;
        case PYL_STEP_GIVE_UP:
            return PYL_MATCH_GIVEN_UP;
        default:
            __builtin_unreachable();
        }
        if (PYL_UNLIKELY(--matching->work_left < 0))
            return PYL_MATCH_GIVEN_UP;
        do {
            if (top == bottom)
                return PYL_UNMATCHED;
            top--;
            step = steps + top->step, at = top->position, limit = top->limit;
            if (step->kind == PYL_STEP_MARK)
                matching->marks[step->least] = at, matching->last_group = limit;
        } while (step->kind == PYL_STEP_MARK);
        set = &sets[step->set];
        if (step->kind == PYL_STEP_RUN)
            goto shorten;
        if (step->kind == PYL_STEP_LAZY_RUN)
            goto lengthen;
        step = steps + step->other;
        goto again;
    }
#undef PYL_MAY_START
#undef PYL_KEEP_CHOICE
}

/* The same from the first place at which it matches, which it leaves in `*start`. */
PYL_INLINE int32_t pyl_search_text(PylMatching *matching, int32_t *start) {
    const PylProgram *program = matching->program;
    const uint8_t *text = matching->text;
    int32_t end = matching->end, last = program->steps[0].kind == PYL_STEP_START ? *start : end;
    for (int32_t at = *start; at <= last; at++) {
        while (at < last && !pyl_has_symbol(&program->starts, text[at]))
            at++;
        if (!pyl_has_symbol(&program->starts, pyl_symbol_at(text, end, at)))
            break;
        matching->turns = 0;
        int32_t outcome = pyl_run_steps(matching, program->steps, *start = at, pyl_choices);
        if (outcome != PYL_UNMATCHED)
            return outcome;
    }
    return PYL_UNMATCHED;
}
