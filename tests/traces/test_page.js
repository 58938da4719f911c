// The viewer in a real browser. VLIW names the program under test, and the suites are in page/.
//
// usage: node [--test-name-pattern=TEXT] tests/traces/test_page.js chromium|firefox SUITE...
for (const suite of process.argv.slice(3)) await import(`./page/${suite}.js`);
