# Dates, times and durations as the library's integers with a unit, which it reconciles.

has_unit(@nospecialize(x))::Bool = x isa Node && Raw.ixv_array_time_format(Words(x)) != C_NULL
unit_of(node::Node)::String = unsafe_string(Raw.ixv_array_time_format(node))
with_unit(node::Node, format::String)::Node = derive(Raw.ixv_as_time, node, format)

"The plain integers, with no unit."
counts_of(@nospecialize(x)) = has_unit(x) ? derive(Raw.ixv_cast, x, dtype(x.type)) : x

"A period in one of Arrow's units, of which the second is the longest."
in_arrow_unit(x) = x
in_arrow_unit(x::Union{Dates.Week,Dates.Day,Dates.Hour,Dates.Minute}) = Dates.Second(x)

"An operand beside one that has a unit, or nothing if it cannot be one."
function time_operand(@nospecialize(x))::Union{Node,Nothing}
    is_operand(x) && return comparable(x, 0)
    if x isa Dates.AbstractTime
        value = in_arrow_unit(x)
        format = format_for(typeof(value), "the operand")
        return with_unit(scalar(stored(value)), format)
    end
    (x isa Union{Node,Unstorable} && argument_type(x) <: Union{Missing,Dates.AbstractTime}) ||
        return nothing
    values = reshaped(values_node(operand_column(x)), sizes_of(x))
    return assuming(values, [NEVER_HOLDS])
end

"Whether the library has `f` for operands with a unit."
keeps_units(@nospecialize(f))::Bool =
    haskey(BINARY, f) || haskey(COMPARISONS, f) || among(f, Any[abs, ifelse, coalesce, clamp])

"`f.(arguments...)` where one has a unit. Nothing is cast, since that would drop it."
function time_rule(@nospecialize(f), arguments::Vector{Any})
    f === identity && return only(arguments)
    if f isa Type || f === convert || f === float
        return by_rule(f, Any[counts_of(x) for x in arguments])
    end
    operands = Any[time_operand(x) for x in with_whole_days(f, arguments)]
    (keeps_units(f) && !any(isnothing, operands)) || return nothing
    count, op = length(operands), get(BINARY, f, get(COMPARISONS, f, nothing))
    f === coalesce && return foldl(fill_null, operands)
    count == 1 && f === (-) && return unary(Raw.IXV_NEGATE, operands[1])
    count == 1 && f === abs && return unary(Raw.IXV_ABS, operands[1])
    count == 2 && op !== nothing && return binary(op, operands...)
    count == 3 && f === ifelse && operands[1].type === Bool && return choose(operands...)
    (count == 3 && f === clamp) || return nothing
    return binary(Raw.IXV_MINIMUM, binary(Raw.IXV_MAXIMUM, operands[1:2]...), operands[3])
end

"As in Dates, a date that moves by days is a date. As a duration they would make it a timestamp."
function with_whole_days(@nospecialize(f), arguments::Vector{Any})::Vector{Any}
    moves_date = among(f, Any[+, -]) && any(x -> has_unit(x) && unit_of(x) == "tdD", arguments)
    days(x) = moves_date && x isa Union{Dates.Week,Dates.Day} ? Int32(Dates.days(x)) : x
    return Any[days(x) for x in arguments]
end

function refuse_units(@nospecialize(f), arguments::Vector{Any})
    name(x) = has_unit(x) ? "the Arrow format $(repr(unit_of(x)))" : string(argument_type(x))
    throw(
        ArgumentError(
            "`$(function_name(f))` has no meaning for $(join(map(name, arguments), " and ")). " *
            "`Int64.(v)` gives the plain counts of a view of dates, times or durations.",
        ),
    )
end
