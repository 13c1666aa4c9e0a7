# Columns in dot syntax, where they keep their Arrow type.

Broadcast.broadcastable(column::Column) = column
Broadcast.BroadcastStyle(::Type{Column}) = Style()
Broadcast.broadcastable(::Table) =
    throw(ArgumentError("dot syntax takes a column of a table, as in `table[:name] .> 0`"))

home(::Column) = DeviceArray
leaf_rank(::Column)::Int = 1
may_be_missing(::Column)::Bool = true
sizes_of(column::Column)::Vector{Int} = [length(column)]

has_column(bc::Broadcasted)::Bool = fold(x -> x isa Column, (_, each...) -> any(each), bc)

# Base would answer `false`, whatever the rows are.
const Comparand = Union{Number,AbstractString,Dates.AbstractTime,AbstractVector}
for (A, B) in ((Column, Comparand), (Comparand, Column), (Column, Column))
    @eval Base.:(==)(::$A, ::$B) =
        throw(ArgumentError("compare a column's rows by `.==`, or all of it after `collect`"))
    @eval Base.isequal(a::$A, b::$B) = a === b
end

"Whether the library can give a column's values as an array."
has_values((; held)::Column)::Bool =
    Raw.ixv_table_dtype(held) != 0 && Raw.ixv_table_has_dictionary(chunk_of(held, 1)) == 0

has_numbers(column::Column)::Bool = has_values(column) && !startswith(format_of(column.held), 't')

evaluate(column::Column) = has_numbers(column) ? values_node(column.held) : column

converted(column::Column, @nospecialize(T::Type))::Node =
    converted(evaluate(Call(Base.Fix1(convert, T), Any[column])), T)

"Whether `f` gets a column of numbers as a column, so that the library tests the types."
is_predicate(@nospecialize(f))::Bool = haskey(COMPARISONS, f) || is_set_test(f)

uses_column(@nospecialize(tree))::Bool =
    tree isa Call ? any(uses_column, tree.arguments) : tree isa Column

"Whether this compares plain numbers with text or a time, which for Base are just unequal."
compares_unlike(@nospecialize(f), values::Vector{Any})::Bool =
    haskey(COMPARISONS, f) && any(x -> is_operand(x) && !has_unit(x), values) &&
    any(x -> x isa Union{AbstractString,Dates.AbstractTime}, values)

is_set_test(@nospecialize(f))::Bool = f isa Union{typeof(in),typeof(∉),Base.Fix2{typeof(in)}}

"A whole column as one operand, as in `Ref(column)`."
struct Member
    column::Column
end

as_set(x) = x
as_set(column::Column) = Member(column)
leaf(x::Union{Base.RefValue{Column},Tuple{Column}}) = Member(first(x))

const SetLike = Union{AbstractArray,AbstractSet,Tuple,Member}

is_membership(@nospecialize(f), arguments::Vector{Any})::Bool =
    is_set_test(f) && length(arguments) == (f isa Base.Fix2 ? 1 : 2) &&
    set_of(f, arguments) isa SetLike

set_of(@nospecialize(f), arguments::Vector{Any}) = f isa Base.Fix2 ? as_set(f.x) : arguments[2]

"`f.(arguments...)` where some are columns, or are computed from those."
function apply_to_columns(@nospecialize(f), arguments::Vector{Any}, @nospecialize(statement))
    is_membership(f, arguments) && return membership(f, arguments)
    f === ismissing && length(arguments) == 1 && return tested(Raw.ixv_table_is_null, arguments)
    if haskey(COMPARISONS, f) && length(arguments) == 2
        values = Any[evaluate(x) for x in arguments]
        # Between two columns, the library also tells extension types apart.
        is_plain = all(x -> is_operand(x) && !has_unit(x), values)
        is_plain && !all(x -> x isa Column, arguments) && return apply(f, values, statement)
        joined_sizes(arguments) # it throws if they differ
        test(queue, a, b, out) = Raw.ixv_table_compare(queue, COMPARISONS[f], a, b, out)
        return tested(test, arguments)
    end
    function elements(column::Column)
        is_array = has_numbers(column) || has_values(column) && (f isa Functor || keeps_units(f))
        is_array && return values_node(column.held)
        device(column) == cpu() && return Unstorable(collect(column))
        types = Any[x isa Column ? Column : argument_type(x) for x in arguments]
        why = "a column of the format $(repr(format_of(column.held))) does not hold numbers"
        throw(FusionError(f, types, why))
    end
    values = Any[x isa Column ? elements(x) : x for x in arguments]
    return f isa Functor ? apply(f, values) : apply(f, values, statement)
end

"The mask that `test(queue, columns..., out)` gives for these operands."
function tested(@nospecialize(test), operands::Vector{Any})::Node
    for x in operands
        sizes = has_array(x) ? Tuple(sizes_of(x)) : ()
        length(sizes) <= 1 ||
            throw(DimensionMismatch("cannot compare a column with an array of size $sizes"))
    end
    given = Held[operand_column(x) for x in operands]
    target = farthest(map(device, given))
    columns = Held[moved(column, target) for column in given]
    parts = joined(Node[column.parts for column in columns])
    mask = adopt(made_by(out -> enqueue(queue -> test(queue, columns..., out), target, "", parts)))
    settle!(mask) # it may have memory of its own, and may read that of the columns
    inherit!(mask, parts)
    poll(target)
    return any(x -> x isa Union{Node,Unstorable}, operands) ? assuming(mask, [NEVER_HOLDS]) : mask
end

"`in.(x, Ref(set))` and its like, where `x` is a column, or has nulls or a unit."
function membership(@nospecialize(f), arguments::Vector{Any})::Node
    x, set = arguments[1], set_of(f, arguments)
    members = set isa Member ? set.column : Column(values_column(vec(collect(set))))
    found = tested(Raw.ixv_table_isin, Any[x isa Node ? flattened(x) : x, members])
    found = reshaped(f === (∉) ? unary(Raw.IXV_NOT, found) : found, sizes_of(x))
    set isa Union{Member,Tuple,AbstractRange} && return found
    unchanged = set isa Union{Array,Set} ? Read(isequal, Any[set, copy(set)], true) : NEVER_HOLDS
    return assuming(found, [unchanged])
end

"An operand as a column, which for a scalar has one row."
operand_column(column::Column)::Held = column.held
operand_column(x::Unstorable)::Held = values_column(vec(x.array))
operand_column(::Member)::Held = throw(ArgumentError("a column in a `Ref` is a set, for `in`"))
operand_column(node::Node)::Held =
    is_record(node) ? values_column(vec(elements_of(node))) : column_of(flattened(node))
operand_column(@nospecialize(x))::Held = values_column([x])

function values_column(@nospecialize(vector::AbstractVector))::Held
    isempty(vector) && return encoded(Missing[], "the operand")
    values = map(in_arrow_unit, vector)
    T = nonmissingtype(mapreduce(typeof, promote_type, values))
    T !== Union{} && T <: Union{Rational,Int128,UInt128,BigInt} && return decimal_column(values)
    return encoded(convert(Vector{Union{Missing,T}}, values), "the operand")
end

const DECIMAL_DIGITS = 38 # of Arrow's decimal of 128 bits

"Rationals and wide integers, exactly."
function decimal_column(values::AbstractVector)::Held
    exact = Rational{BigInt}[coalesce(x, 0) for x in values]
    for scale in 0:DECIMAL_DIGITS
        whole = exact .* big(10)^scale
        all(x -> isinteger(x) && abs(x) < big(10)^DECIMAL_DIGITS, whole) || continue
        buffers = Any[present(values), collect(reinterpret(Int64, Int128.(whole))), nothing]
        return wrapped_column("d:$DECIMAL_DIGITS,$scale", length(values), buffers)
    end
    given = length(values) == 1 ? string(only(values)) : "the $(summary(values))"
    throw(ArgumentError("$given cannot be written with $DECIMAL_DIGITS decimal digits"))
end
