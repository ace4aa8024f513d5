// Runs tests.cjs on a program, as RUN_VARIABLE in toolchain.py describes.
'use strict'
const { writeSync } = require('fs')
const { setImmediate, setTimeout } = require('timers')
const { exit, hrtime, argv: [, , programFile, testCount] } = process
const [secret, firstTest] = process.env.PROMPTCAUSE_RUN.split(' ')
delete process.env.PROMPTCAUSE_RUN

const MOST_WAIT_MS = 250

let nextTest = Number(firstTest)
let started = hrtime.bigint()
let failedAssert = null

function report(outcome, detail) {
  const now = hrtime.bigint()
  const line = `${outcome} ${(Number(now - started) / 1e9).toFixed(6)} ${detail}`.slice(0, 400)
  writeSync(3, `${secret} ${line.replace(/\n/g, ' ')}\n`)
  started = now
  nextTest += 1
}

function describe(error) {
  return error instanceof Error ? `${error.name}: ${error.message}` : `a thrown ${typeof error}`
}

// An assert may stand in a callback. A timer that the program leaves running must not fail it.
async function callbacks() {
  await new Promise(setImmediate)
  await new Promise((resolve) => {
    process.once('beforeExit', resolve)
    setTimeout(resolve, MOST_WAIT_MS).unref()
  })
  process.removeAllListeners('beforeExit')
}

async function $test(number, statement) {
  if (number < nextTest) return
  try {
    await statement()
    await callbacks()
    if (failedAssert === null) report('pass', '')
    else report('wrong', failedAssert)
  } catch (error) {
    report(error?.code === 'ERR_ASSERTION' ? 'wrong' : 'error', describe(error))
  }
  failedAssert = null
}

// The tests get these as they are now, whatever the program makes of them.
const copyOf = (object) => Object.create(null, Object.getOwnPropertyDescriptors(object))
const tools = {
  $test,
  JSON: copyOf(JSON),
  Math: copyOf(Math),
  // The real one only prints.
  console: { ...console, assert: (holds) => void (holds || (failedAssert = 'an assert failed')) },
  require(name) {
    if (name === 'node:test') throw new Error('node:test hides failures; use plain asserts')
    return require(name)
  },
}

async function main() {
  try {
    const tests = require('./tests.cjs')
    const path = `./${programFile}`
    const program = path.endsWith('.mjs') ? await import(path) : require(path)
    await tests(tools, program.underTest)
  } catch (error) {
    while (nextTest < Number(testCount)) report('error', describe(error))
  }
  exit(0)
}

main()
