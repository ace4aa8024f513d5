// Runs tests.cjs on a program, as RUN_VARIABLE in toolchain.py describes.
'use strict'
const { writeSync } = require('fs')
const { setImmediate, setTimeout } = require('timers')
const { exit, cpuUsage, argv: [, , programFile, testCount] } = process
const [secret, firstTest] = process.env.PROMPTCAUSE_RUN.split(' ')
delete process.env.PROMPTCAUSE_RUN

const MOST_WAIT_MS = 250
const ASSERTS_IN_A_CALLBACK = /=>[^]*(?:=>|\bfunction\b)[^]*\bassert\b/ // The first is the test's.

let nextTest = Number(firstTest)
let started = secondsOnACore()
let failure = null
let hasAsserted = false

// Kept apart from what is thrown, which the program may catch.
function fail(outcome, detail) {
  failure ??= [outcome, detail]
}

function failWith(error) {
  fail(error?.code === 'ERR_ASSERTION' ? 'wrong' : 'error', describe(error))
}

function secondsOnACore() {
  const { user, system } = cpuUsage()
  return (user + system) / 1e6
}

function report(outcome, detail) {
  const now = secondsOnACore()
  const line = `${outcome} ${(now - started).toFixed(6)} ${detail}`.slice(0, 400)
  writeSync(3, `${secret} ${line.replace(/\n/g, ' ')}\n`)
  started = now
  nextTest += 1
}

function describe(error) {
  return error instanceof Error ? `${error.name}: ${error.message}` : `a thrown ${typeof error}`
}

// As node would, were it not for a handler of the program's that swallows everything.
function crash(error) {
  failWith(error)
  report(...failure)
  exit(0)
}

// A timer that the program leaves running must not fail it, so the wait is short. But an assert
// in a callback is waited for as long as anything could still call it.
async function callbacks(mayAssertLater) {
  await new Promise(setImmediate)
  await new Promise((resolve) => {
    process.once('beforeExit', resolve)
    const giveUp = () => {
      if (mayAssertLater && !hasAsserted) setTimeout(giveUp, MOST_WAIT_MS).unref()
      else resolve()
    }
    setTimeout(giveUp, MOST_WAIT_MS).unref()
  })
  process.removeAllListeners('beforeExit')
}

async function $test(number, statement) {
  if (number < nextTest) return
  hasAsserted = false
  process.exitCode = 0
  try {
    await statement()
    await callbacks(ASSERTS_IN_A_CALLBACK.test(statement))
    if (process.exitCode) fail('error', `the exit code was set to ${process.exitCode}`)
  } catch (error) {
    failWith(error)
  }
  report(...(failure ?? ['pass', '']))
  failure = null
}

// Copies node's assert module. Tests that catch may mean an assert to fail, so theirs only throw.
function watched(real, testsCatch) {
  const watch = (assert) => (...args) => {
    hasAsserted = true
    try {
      return assert(...args)
    } catch (error) {
      if (!testsCatch) failWith(error)
      throw error
    }
  }
  const copy = watch(real)
  for (const [name, member] of Object.entries(real)) {
    if (name === 'strict') copy.strict = member === real ? copy : watched(member, testsCatch)
    else copy[name] = typeof member === 'function' && /^[a-z]/.test(name) ? watch(member) : member
  }
  return copy
}

// The tests get these as they are now, whatever the program makes of them.
const copyOf = (object) => Object.create(null, Object.getOwnPropertyDescriptors(object))
const modules = Object.create(null)
const tools = {
  $test,
  JSON: copyOf(JSON),
  Math: copyOf(Math),
  // The real one only prints.
  console: {
    ...console,
    assert(holds) {
      hasAsserted = true
      if (!holds) fail('wrong', 'an assert failed')
    },
  },
  require(name) {
    if (name === 'node:test') throw new Error('node:test hides failures; use plain asserts')
    return modules[name.replace(/^node:/, '')] ?? require(name)
  },
}

async function main() {
  try {
    const tests = require('./tests.cjs')
    if (/['"`](?:node:)?assert\b/.test(tests)) {
      modules.assert = watched(require('assert'), /\bcatch\b/.test(tests))
      modules['assert/strict'] = modules.assert.strict
    }
    process.on('uncaughtException', crash).on('unhandledRejection', crash)
    const path = `./${programFile}`
    const program = path.endsWith('.mjs') ? await import(path) : require(path)
    await tests(tools, program.underTest)
  } catch (error) {
    while (nextTest < Number(testCount)) report('error', describe(error))
  }
  exit(0)
}

main()
