# Telling a program's own `v[i]` from a loop in Base or the standard library.
#
# Both are the same call of `getindex`, with or without `@inbounds`, so only the stack tells them
# apart. A list of the functions that loop could never be complete.

"Functions that hand one access on, as those of a wrapper or of `getindex`'s fallback do."
const FORWARDERS = Symbol.(split("""
    getindex _getindex setindex! _setindex! maybeview _unsafe_getindex _unsafe_getindex_rs
    _getindex_ra _setindex_ra! backtrace library_caller refuse_library_loop
    """))

"Base's functions that read one element or a few, or call a `getindex` that the program gave them."
const SINGLE_READERS = Symbol.(split("""
    first last only get searchsortedfirst searchsortedlast searchsorted _broadcast_getindex_evalf
    """))

function is_in_library(frame::StackTraces.StackFrame)::Bool
    file = string(frame.file)
    isabspath(file) && return occursin("/stdlib/v", file) || occursin("/share/julia/base/", file)
    return endswith(file, ".jl") # only Base's files have no full path
end

"Who made an access, by one frame: `:library`, `:program`, or `:unknown` if its caller decides."
function author(frame::StackTraces.StackFrame)::Symbol
    (frame.from_c || frame.func in FORWARDERS) && return :unknown
    is_in_library(frame) || return :program
    basename(string(frame.file)) == "reshapedarray.jl" && return :unknown
    # What `@time` or `@async` makes is the program's code, though it is written in Base's files.
    frame.func === Symbol("macro expansion") && return :unknown
    owner = parentmodule(frame)
    frame.func === Symbol("top-level scope") && return :program
    owner === nothing || Base.moduleroot(owner) === Base || is_stdlib(owner) || return :program
    return frame.func in SINGLE_READERS ? :program : :library
end

is_stdlib(owner::Module)::Bool = isdir(joinpath(Sys.STDLIB, string(nameof(Base.moduleroot(owner)))))

# Naming the frames at an address takes a millisecond, and compiled code never moves.
const AUTHORS = Dict{Ptr{Cvoid},Symbol}()
const AUTHORS_LOCK = ReentrantLock()

function author(frames::Vector{StackTraces.StackFrame})::Symbol
    authors = Symbol[author(frame) for frame in frames]
    return get(authors, something(Base.findfirst(!=(:unknown), authors), 0), :unknown)
end

author(interpreted::Base.InterpreterIP)::Symbol = author(StackTraces.lookup(interpreted))
author(address::Ptr{Cvoid})::Symbol =
    @lock AUTHORS_LOCK get!(() -> author(StackTraces.lookup(address)), AUTHORS, address)

"Whether the nearest caller that does more than hand an access on is in Base or a standard package."
function library_caller()::Bool
    for address in backtrace()
        found = author(address)
        found === :unknown || return found === :library
    end
    return false
end

"A task's accesses that have followed each other closely, as those of one loop do."
mutable struct Streak
    length::Int
    time::UInt64
end

# Reading the stack takes about three times as long as reading a GPU's element, so a program's own
# long loop is only sampled. The period is prime, so that it meets each access of the loop's body.
const STREAK_GAP_NS, STREAK_WATCHED, STREAK_PERIOD = 200_000, 100, 31

"Throw if this access to an element of `A` is one of a loop in Base or a standard package."
@noinline function refuse_library_loop(@nospecialize(A::AbstractArray))::Nothing
    # A finalizer may not wait for the lock.
    (length(A) <= 1 || GC.in_finalizer()) && return nothing
    streak = get!(() -> Streak(0, 0), task_local_storage(), :ixview_streak)::Streak
    streak.length = time_ns() - streak.time > STREAK_GAP_NS ? 0 : streak.length + 1
    if (streak.length < STREAK_WATCHED || streak.length % STREAK_PERIOD == 0) && library_caller()
        streak.length = 0
        refuse_loop("a generic function's loop over", A)
    end
    streak.time = time_ns()
    return nothing
end
