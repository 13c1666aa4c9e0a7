"""
Turns a call of an ordinary Julia function into a straight list of operations on numbers.

It runs the function's lowered code on stand-ins for the elements. Their types are concrete, so each
call has one method, and a loop of fixed length unrolls by itself. Where a condition depends on the
elements, it follows both branches and then selects between their values.
"""
module Tracer

Base.Experimental.@optlevel 1 # it is all dynamic dispatch, so optimising would only delay the start

using Core: GotoIfNot, GotoNode, NewvarNode, ReturnNode, SlotNumber, SSAValue
using ..IxView: Element, IxArray, Raw, Whole
using ..IxView: is_arithmetic, is_storable, rule_type, site_code, storage_type

include("tape.jl")
include("values.jl")
include("paths.jl")
include("code.jl")
include("frames.jl")
include("calls.jl")
include("builtins.jl")
include("substitutes.jl")
include("traces.jl")

end
