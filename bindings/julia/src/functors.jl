# Functors: making them, handing them to the library, and calling them in dot syntax.

"C source and its state, which a functor shares with those that [`bind`](@ref) makes of it."
mutable struct Program
    const source::String
    const name::String
    const flags::UInt32
    const lock::Threads.SpinLock                  # guards the rest
    const handles::Dict{NTuple{2,Int},Ptr{Cvoid}} # by the arguments of `flipped_source`
    state::Array
end

const UNFLIPPED = (0, 0)

function Program(source::String, name::String, flags::UInt32, state::Array)
    program = Program(source, name, flags, Threads.SpinLock(), Dict(), state)
    program.handles[UNFLIPPED] = create(program, source, name)
    return finalizer(release, program)
end

function create((; state, flags)::Program, source::String, name::String)::Ptr{Cvoid}
    out = Ref(C_NULL)
    check(Raw.ixv_functor_create(source, name, state, sizeof(state), flags, out))
    return out[]
end

function release(program::Program)::Nothing
    EXITING[] && return nothing
    Base.@lock program.lock begin
        foreach(Raw.ixv_release, values(program.handles))
        empty!(program.handles)
    end
    return nothing
end

Base.deepcopy_internal(p::Program, seen::IdDict) =
    get!(() -> Program(p.source, p.name, p.flags, p.state), seen, p)

"""
The source and name of a call that reverses its first `count` arguments, and passes `more` on.
`ixv_bulk` gives the index that varies fastest last, and Julia has it first.
"""
function flipped_source((; source, name)::Program, count::Int, more::Int)::NTuple{2,String}
    list(order) = join(("ixv_argument_$k" for k in order), ", ")
    rest = (count + 1):(count + more)
    definition = "ixv_flipped($(list([count:-1:1; rest]))) $name($(list(1:(count + more))))"
    return "$source\n\n#line 1 \"IxView's call of $name\"\n#define $definition", "ixv_flipped"
end

"Give `use` one of the library's functors for a program, while no other task changes its state."
function with_handle(use::F, program::Program, key::NTuple{2,Int} = UNFLIPPED) where {F}
    Base.@lock program.lock begin
        isempty(program.handles) && throw(ArgumentError("the functor has been finalized"))
        made() = create(program, flipped_source(program, key...)...)
        return use(get!(made, program.handles, key))
    end
end

"""
    IxView.Functor(source, name; state, arrays = (), passing)
    IxView.Functor{R}(source, name; state, arrays = (), passing)

The function `name` of the C text `source`, for [`for_each!`](@ref), [`for_each`](@ref),
[`bulk`](@ref), [`reduce`](@ref) and [`sort`](@ref), on the CPU or a GPU. With a result type `R` it
also fuses in dot syntax.

`state` is an `isbits` value or an array of them. It is copied, and the function gets a pointer to
it after its operands. `passing = :value` or `:reference` overrides how it travels to a GPU.
`arrays` come last, as for [`bind`](@ref).

    scale = IxView.Functor("void f(double *x, const double *by) { *x *= *by; }", "f"; state = 2.5)
    IxView.for_each!(scale, x)

---

    IxView.Functor(f)
    IxView.Functor{R}(f)

A Julia function that fuses in dot syntax, on the CPU only. Its results are converted to `R`, or
else have the type that Julia infers. Outside dot syntax, `f` itself can stand for a functor.
"""
struct Functor{R,F,H} <: Function
    body::F              # a Program or a Julia function
    arrays::Vector{Node} # with their axes reversed, so that the library's order is Julia's
end

const CFunctor{R,H} = Functor{R,Program,H}

Functor(arguments...; keywords...) = Functor{Nothing}(arguments...; keywords...)

function Functor{R}(
    source::AbstractString,
    name::Union{AbstractString,Symbol};
    state = nothing,
    arrays::Union{Tuple,AbstractArray{<:Number}} = (),
    passing::Union{Symbol,Nothing} = nothing,
) where {R}
    R === Nothing || dtype(R)
    program = Program(String(source), String(name), passing_flags(passing), state_copy(state))
    return bind(CFunctor{R,Array}(program, Node[]), (arrays isa Tuple ? arrays : (arrays,))...)
end

function Functor{R}(f::F) where {R,F}
    R === Nothing || dtype(R)
    f isa AbstractString && throw(ArgumentError("give the name of a function after the source"))
    return Functor{R,F,Array}(f, Node[])
end

Functor{R}(f::Functor{<:Any,F,H}) where {R,F,H} =
    (R === Nothing || dtype(R); Functor{R,F,H}(f.body, f.arrays))

function passing_flags(passing::Union{Symbol,Nothing})::UInt32
    passing === nothing && return 0
    passing === :value && return Raw.IXV_STATE_BY_VALUE
    passing === :reference && return Raw.IXV_STATE_BY_REFERENCE
    throw(ArgumentError("`passing` is $(repr(passing)), but must be :value or :reference"))
end

state_copy(::Nothing)::Array = UInt8[]

function state_copy(state)::Array
    elements = state isa AbstractArray ? Array(state) : [state]
    isbitstype(eltype(elements)) && sizeof(elements) > 0 && return elements
    wanted = "an isbits value or an array of them, of at least one byte"
    throw(ArgumentError("a functor's state is $wanted, not a $(summary(state))"))
end

"""
    IxView.set_state!(functor, state)

Replace the state by a copy of another of as many bytes, with no new compile. Work that is already
queued keeps the old one.
"""
function set_state!(functor::CFunctor, state)
    program, elements = functor.body, state_copy(state)
    has, given = sizeof(program.state), sizeof(elements)
    has == given || throw(ArgumentError("the functor has $has bytes of state, not $given"))
    with_handle(program) do _
        for pointer in values(program.handles)
            check(Raw.ixv_functor_set_state(pointer, elements, given))
        end
        program.state = elements
    end
    return functor
end

"How a functor's state travels to a GPU: by `:value`, by `:reference`, or `:none` if it has none."
function state_passing(functor::CFunctor)::Symbol
    flag = with_handle(Raw.ixv_functor_state_passing, functor.body)
    return flag == 0 ? :none : flag == Raw.IXV_STATE_BY_VALUE ? :value : :reference
end

state_passing(::Functor)::Symbol = :none

"""
    IxView.bind(functor, arrays...)

The same function and the same, shared state, with these arrays in place of any that it had. They
are used in place and kept alive. In the C text indices count from 0 and are in Julia's order:
`ixv_get(a, i - 1, j - 1)` is `a[i, j]`, and `a.shape[0]` is `size(a, 1)`.
"""
function bind(functor::CFunctor{R}, arrays::Vararg{AbstractArray,M}) where {R,M}
    nodes = Node[axes_reversed(describe_or_collect(A)) for A in arrays]
    bound = CFunctor{R,view_home(arrays...)}(functor.body, nodes)
    Raw.ixv_release(reference(bound, 0)) # an unfit array is refused here, not at the first use
    return bound
end

bind(::Functor, ::AbstractArray...) =
    throw(ArgumentError("a Julia function takes no bound arrays. Let it capture them."))

axes_reversed(node::Node)::Node = permuted(node, collect(rank(node):-1:1))

"A new reference to the library's functor, which gets its first `flips` operands in reverse."
function reference(@nospecialize(functor::CFunctor), flips::Int)::Ptr{Cvoid}
    program, arrays, out = functor.body::Program, functor.arrays::Vector{Node}, Ref(C_NULL)
    pointers = Ptr{Cvoid}[handle(array) for array in arrays]
    key = flips > 1 ? (flips, !isempty(program.state) + length(arrays)) : UNFLIPPED
    GC.@preserve arrays with_handle(program, key) do pointer
        check(Raw.ixv_functor_bind(pointer, length(pointers), pointers, out))
    end
    return out[]
end

function Base.show(io::IO, functor::Functor{R}) where {R}
    print(io, "IxView.Functor", R === Nothing ? "" : "{$R}", "(")
    functor isa CFunctor || return print(io, function_name(functor.body), ")")
    bytes, count = sizeof(functor.body.state), length(functor.arrays)
    print(io, functor.body.name)
    bytes > 0 && print(io, ", ", counted(bytes, "byte"), " of state by ", state_passing(functor))
    print(io, count > 0 ? ", " * counted(count, "array") : "", ")")
end

Base.show(io::IO, ::MIME"text/plain", functor::Functor) = show(io, functor)
Base.print(io::IO, functor::Functor) = show(io, functor)

"How an operation calls a functor. The `result` is `Nothing` if it has none."
struct Signature
    result::DataType
    operands::Vector{DataType}
    flipped::Bool # the library gives the operands in reverse
end

Signature(result::DataType, operands::Vector{DataType}) = Signature(result, operands, false)

"""
Make `call(pointer, parts)` with the library's functor for `f`, which is NULL for `nothing`. `parts`
is all that `f` and the `operands` use, [`joined`](@ref).
"""
function with_functor(call::C, @nospecialize(f), use::Signature, operands::Vector{Node}) where {C}
    used = f isa Functor ? vcat(operands, f.arrays::Vector{Node}) : operands
    parts = joined(used)
    pointer = C_NULL
    if f isa CFunctor
        pointer = reference(f, use.flipped ? length(use.operands) : 0)
    elseif f !== nothing
        body = f isa Functor ? f.body : f
        callback = Callback{use.result,Tuple{use.operands...}}(use.flipped ? Flipped(body) : body)
        parts.callbacks = Any[parts.callbacks, callback]
        pointer = reference(callback)::Ptr{Cvoid}
    end
    try
        return GC.@preserve parts used call(pointer, parts)
    finally
        Raw.ixv_release(pointer)
    end
end

# A dotted functor is ours to run, even on Base's arrays alone.
Broadcast.broadcasted(::Broadcast.BroadcastStyle, functor::Functor, arguments...) =
    Broadcasted{Style}(functor, arguments)

(functor::Functor)(arguments::Number...) = functor.(arguments...)

call_home(::Functor{R,F,H}, homes::Vararg{Any,M}) where {R,F,H,M} = common_home(H, homes...)
call_rank(::Functor, ranks::Vararg{Int,M}) where {M} = max(0, 0, ranks...)
call_element(f::Functor{R}, elements::Vararg{Any,M}) where {R,M} =
    R !== Nothing ? Ref{R}()[] : f isa CFunctor ? Ref{Any}()[] : f.body(elements...)

function functor_type(functor::Functor{R}, types::Vector{DataType})::DataType where {R}
    R === Nothing || return R
    inferred = functor isa CFunctor ? Any : Base.promote_op(functor.body, types...)
    # A function that always throws should get to do so.
    inferred === Union{} && return first(types)
    inferred <: Element && isconcretetype(inferred) && return inferred
    cause = functor isa CFunctor ? "has no result type" : "is inferred to give $inferred"
    advice = "For dot syntax, make it with an element type `R`: `IxView.Functor{R}(...)`."
    throw(ArgumentError("$functor $cause. $advice"))
end

function apply(@nospecialize(functor::Functor), arguments::Vector{Any})
    if isempty(arguments) || !all(x -> x isa Element || x isa Node && !is_record(x), arguments)
        types = Any[type_of(argument) for argument in arguments]
        throw(FusionError(functor, types, "a functor takes 1 to 8 numbers"))
    end
    operands = Node[as_node(argument) for argument in arguments]
    types = DataType[operand.type for operand in operands]
    R = functor_type(functor, types)::DataType
    return with_functor(functor, Signature(R, types), operands) do pointer, parts
        out, pointers = Ref(C_NULL), Ptr{Cvoid}[handle(operand) for operand in operands]
        check(Raw.ixv_apply(pointer, dtype(R), length(pointers), pointers, out), operands)
        return adopt(out, (parts,))
    end
end
