# For which elements a piece of code runs. Paths form a tree, with two children for each branch. A
# kernel runs every path for every element, so whatever could fault must know its own.

function branch!(tape::Tape, @nospecialize(condition))::Tuple{Path,Path}
    yes, no = Path(tape.path, condition), Path(tape.path, negated!(tape, condition))
    yes.sibling, no.sibling = no, yes
    return yes, no
end

function common_ancestor(a::Path, b::Path)::Path
    while a !== b
        a.depth >= b.depth ? (a = a.parent::Path) : (b = b.parent::Path)
    end
    return a
end

"Whether an element that takes the path `given` takes `path` too."
condition!(tape::Tape, path::Path, given::Path = tape.root) =
    path === given ? true : both!(tape, condition!(tape, path.parent::Path, given), path.condition)

"""
The path of the elements that take any of these. Both sides of a branch make its parent again, and
so does one if the other has thrown, since an element with a fault is skipped.
"""
function merged!(tape::Tape, paths::Vector{Path})::Path
    members = Path[]
    while !isempty(paths)
        path = pop!(paths)
        twin = findfirst(other -> other === path.sibling, members)
        if !isempty(path.members)
            append!(paths, path.members)
        elseif twin !== nothing || path.sibling !== nothing && path.sibling.has_thrown
            twin === nothing || deleteat!(members, twin)
            push!(paths, path.parent::Path)
        else
            push!(members, path)
        end
    end
    length(members) == 1 && return members[1]
    parent, condition = reduce(common_ancestor, members), false
    for member in members
        condition = either!(tape, condition, condition!(tape, member, parent))
    end
    return Path(parent, condition, members)
end

function mark_thrown!(path::Path)::Nothing
    path.has_thrown = true
    foreach(mark_thrown!, path.members)
    path.sibling !== nothing && path.sibling.has_thrown && mark_thrown!(path.parent::Path)
    return nothing
end

"Make a fault of the elements on this path for which `condition` holds."
function note_throw!(tape::Tape, @nospecialize(condition), what::String)::Nothing
    holds = both!(tape, condition!(tape, tape.path), condition)
    holds === true && refuse("throws $what")
    push!(tape.throws, holds => site_code(what * whereabouts(tape)))
    return nothing
end

function throw!(tape::Tape, what::String)::Thrown
    note_throw!(tape, true, what)
    mark_thrown!(tape.path)
    return Thrown()
end

"The code of the first place at which an element has thrown, or 0."
function failure!(tape::Tape)
    code = Int32(0)
    for (condition, own) in Iterators.reverse(tape.throws)
        code = select!(tape, Int32, condition, own, code)
    end
    return code
end

"""
An operand of something that can fault, such as a divisor. It is 1 for the elements that are not on
this path, and an element that has thrown reports that first.
"""
function guarded!(tape::Tape, @nospecialize(x))
    T = plain_type(x)
    x = select!(tape, T, condition!(tape, tape.path), x, one(T))
    return isempty(tape.throws) ? x : varying!(tape, T, Assert(), x, failure!(tape))
end
