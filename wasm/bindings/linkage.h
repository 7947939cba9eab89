// Marks a function as one that JavaScript supplies, or one that JavaScript calls.
#pragma once

#define WASM_IMPORT(name) extern "C" __attribute__((import_module("env"), import_name(#name)))
#define WASM_EXPORT(name) extern "C" __attribute__((export_name(#name)))
