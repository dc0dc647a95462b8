UNWIND ['validate', 'nothing', 'run'] AS wanted OPTIONAL MATCH (f:Function {name: wanted}) RETURN wanted, f.id
MATCH (a)-[:CALLS]->(f:Function {name: 'validate'}) RETURN *
MATCH (:Class)-[:DEFINES]->(f) WITH DISTINCT * RETURN count( * ), count(f)+1
MATCH (f:Function) WITH f ORDER BY f.lines DESC, f.id RETURN f.name
MATCH (f:Function) WITH f ORDER BY f.lines DESC, f.id RETURN DISTINCT f.path
MATCH (f:Function) WITH f ORDER BY f.lines DESC, f.id LIMIT 8 MATCH (f)-[:CALLS]->(g) RETURN f.name, g.name
MATCH (f:Function) RETURN f.path AS `the path`, count(*) AS `a``b` ORDER BY count(*) DESC, `the path`
MATCH (f:Function) WITH f.path AS path, count(*) AS count WHERE count > 2 RETURN path AS end, count AS limit
MATCH (c:Class)-[:DEFINES]->(m) RETURN c, c {.name, methods: collect(m.name)} AS outline
MATCH (c:Class)-[:DEFINES]->(m) RETURN c.name, {n: count(m), names: collect(m.name)} AS outline, count(m) * 2 + max(m.lines)
MATCH (c:Class)-[:DEFINES]->(m) RETURN c.name, [n IN collect(m) WHERE n.is_public | n.name] AS names
MATCH (c:Class)-[:DEFINES]->(m) RETURN c.name, CASE WHEN count(m) > 1 THEN 'many' ELSE 'one' END AS size
MATCH (c:Class)-[:DEFINES]->(m) RETURN c.name, c.name + ':' + toString(count(m)) AS tally, count(m) > 1 AS many
MATCH (c:Class)-[:DEFINES]->(m) RETURN c.name, any(n IN collect(m.name) WHERE n = 'run') AS runs, 'run' IN collect(m.name) AS too
MATCH (c:Class)-[:DEFINES]->(m) RETURN c.name, reduce(sum = 0, n IN collect(m.lines) | sum + n) AS total, max(m.docstring) IS NULL AS bare
MATCH p = (a)-[:CALLS*1..3]->(:External {name: 'run'}) RETURN p
MATCH p = (a)-[r:CALLS*2..3]->(:External {name: 'run'}) WITH p, r RETURN nodes(p)[0].id, [e IN r | e.lines], length(p)
MATCH p = (a)-[:CALLS*1..2]->(:External {name: 'run'}) WITH collect(p) AS paths UNWIND paths AS q RETURN [n IN nodes(q) | n.id] AS ids
MATCH p = (a)-[:CALLS*2]->(:External {name: 'run'}) UNWIND nodes(p) AS n RETURN n.name
MATCH (a)((x)-[:CALLS]->(y) WHERE y.name <> 'checkout'){1,3}(:Function {name: 'save_user'}) RETURN a.id, [n IN y | n.name] AS via
MATCH (a:Function WHERE a.name = 'main')-[r:CALLS WHERE r.resolution = 'exact']->{1,2}(b) RETURN b.id, size(r)
MATCH (a)-[:CALLS]->(f:Function {name: 'save_user'})-[:CALLS]->(b) RETURN a.id, b.id
MATCH (a:Function)-[:OVERRIDES]->(b {name: a.name}) RETURN a.id, b.id
MATCH (a:Function {name: 'main'}), (b:Function) MATCH p = allShortestPaths((a)-[:CALLS*..4]->(b)) RETURN b.id, length(p)
MATCH (a:Function {name: 'main'}), (b:Function {name: 'walk'}) RETURN length(shortestPath((a)-[:CALLS*..5]->(b))) AS hops
MATCH (r:Route) OPTIONAL MATCH (r)<-[:HANDLES]-(f) RETURN r.id, [(f)-[:CALLS]->(g) | g.name] AS callees, COUNT { (f)-->() } AS n
MATCH (c:Class) WITH collect(c) AS classes RETURN [c IN classes | [(c)-[:DEFINES]->(m) | m.name]] AS members
MATCH (f:Function) WITH collect(f) AS all RETURN size([f IN all WHERE (f)-[:CALLS]->(:External)]) AS n
MATCH (m:Module) CALL (m) { MATCH (m)-[:DEFINES]->(f) WITH f.lines AS n ORDER BY n DESC LIMIT 2 RETURN n * 1000 + m.lines AS code } RETURN m.id, code
MATCH (m:Module) CALL { WITH m MATCH (m)-[:IMPORTS]->(x) RETURN x UNION WITH m MATCH (m)<-[:IMPORTS]-(x) RETURN x } RETURN m.id, x.id
MATCH (m:Module) OPTIONAL CALL (*) { MATCH (m)-[:READS_ENV]->(e) RETURN * } RETURN m.id, e.name
MATCH (m:Module) WHERE EXISTS { MATCH (m)-[:DEFINES]->(f) WITH f WHERE f.end_line * 2 > m.lines RETURN f } RETURN m.id
MATCH (m:Module) WHERE COUNT { MATCH (m)-[:DEFINES]->(f) RETURN DISTINCT f.kind } > 1 RETURN m.id
MATCH (m:Module) CALL (m) { RETURN m.lines * 2 AS double } CALL { RETURN 1 AS one } RETURN double + one
MATCH (f:Function) RETURN f.name UNION MATCH (f:Class) RETURN f.name
MATCH (n:!Function&!Class) WHERE n:Route|EnvVar RETURN n.name, [x IN [n] WHERE x:Route | x.url] AS urls
MATCH ()-[r]->(:Class) WHERE r:INSTANTIATES|REFERENCES RETURN type(r), r.lines
MATCH (f:Function {name: 'walk'}) UNWIND ['name', 'lines'] AS key RETURN key, f[key], f['path']
MATCH (f:Function) RETURN CASE f.kind WHEN 'method', 'constructor' THEN 1 ELSE 0 END AS member, count(*)
MATCH (f:Function {name: 'nothing'}) WITH count(f) AS n RETURN DISTINCT n, 'none' AS note
MATCH (f:Function) RETURN DISTINCT 1 AS one
MATCH (f:Function) WITH f.name AS f RETURN DISTINCT f ORDER BY size(f), f
MATCH (f:Function) RETURN DISTINCT f.name AS f ORDER BY f DESC
MATCH (f:Function) ORDER BY f.id DESC OFFSET 1 LIMIT 3 RETURN f.id
RETURN -2 ^ 2 AS a, (1 + 2) * 3 AS b, 8 - (4 - 2) AS c, NOT 1 = 2 AS d, 1 < 2 < 3 AS e, 'a\\u0027 \d\'' AS f, 0x1F AS g
MATCH (:Function {name: 'main'})-[r:CALLS*1..3 {resolution: 'exact'}]->(b) RETURN b.id, size(r)
MATCH p = shortestPath((:Function {name: 'main'})-[:CALLS*..5]->(:Function {name: 'validate', kind: 'function'})) WHERE none(n IN nodes(p) WHERE n.name = 'create_order') RETURN length(p)
MATCH p = allShortestPaths((:Function {name: 'main'})-[:CALLS*..5]->(:Function {name: 'save_user'})) WHERE length(p) > 2 RETURN p
MATCH p = shortestPath((:Function {name: 'main'})-[:CALLS*..5]->(:Function {name: 'save_user'})) RETURN [n IN nodes(p) | n.name] AS via
MATCH p = shortestPath((:Function {name: 'main'})-[r:CALLS*..5]->(b:External)) RETURN b.id, size(r)
MATCH (r:Route) OPTIONAL MATCH (r)<-[:HANDLES]-(f) WITH r, f WHERE NOT (f)-[:CALLS]->() RETURN r.id, size([(f)-->(g) | g]) AS n
MATCH (r:Route) OPTIONAL MATCH (r)<-[:HANDLES]-(f) OPTIONAL MATCH (f)-[:CALLS*0..1]->(g) RETURN r.id, g.id, f:Function AS is, f {.name} AS map
MATCH (f:Function) WHERE f.docstring <> 'x' OR f.return_type IN ['a', null] OR NOT f.lines > '3' RETURN f.id
MATCH (f:Function) RETURN percentileDisc(f.lines, 0.5), round(stDev(f.lines), 3), toInteger(avg(f.lines)), round(-2.5)
MATCH (m:Module) RETURN m.id, COLLECT { MATCH (m)-[:DEFINES]->(n) RETURN n.docstring } AS docs, COLLECT { MATCH (m)-->(n) RETURN n.name ORDER BY n.name DESC LIMIT 2 } AS last
MATCH (f:Function) WITH f.kind AS kind, f.lines AS lines ORDER BY lines DESC, kind LIMIT 6 WHERE kind = 'method' RETURN lines
MATCH (a:Module), (b:Module) WHERE EXISTS { (a)-[:IMPORTS]->(b) } AND NOT EXISTS { MATCH (b)-[:IMPORTS]->(a) UNION MATCH (b)-[:CALLS]->() } RETURN a.id, b.id
MATCH (f:Function) WHERE f.name =~ 'r.*' AND f.name STARTS WITH '' RETURN substring(f.name, 2, 50), right(f.name, 20), split(f.qualified_name, '.')[-2], f.parameters[9], 'a' + f.lines, f.parameters + 'z'
MATCH (f:Function) OPTIONAL MATCH p = shortestPath((f)-[:CALLS*..3]->(e:External {name: 'run'})) RETURN f.id, length(p), e.id
MATCH (f:Function), (e:External) WHERE EXISTS { MATCH shortestPath((f)-[:CALLS*..2]->(e)) } RETURN f.id, e.id
MATCH (m:Module) CALL (m) { MATCH (m)-[:DEFINES]->(f:Class) WITH count(f) AS n RETURN n + m.lines AS x } RETURN m.id, x
MATCH (m:Module) WHERE EXISTS { MATCH (m)-[:DEFINES]->(f) WITH count(f) AS n WHERE n * 30 > m.lines } RETURN m.id
MATCH (f:Function) WITH f.name AS name ORDER BY f.lines DESC, name LIMIT 4 WHERE f.lines > 14 RETURN name
