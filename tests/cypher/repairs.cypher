// A misspelt label
MATCH (f:Funciton) RETURN f.name LIMIT 5
MATCH (f:Function) RETURN f.name LIMIT 5

// A label in another case and number
MATCH (e:env_vars), (c:CLASSES) RETURN e.name, c.name LIMIT 5
MATCH (e:EnvVar), (c:Class) RETURN e.name, c.name LIMIT 5

// Other words for labels
MATCH (d:Directory)-[:CONTAINS]->(f:Files) RETURN f.path LIMIT 5
MATCH (d:Folder)-[:CONTAINS]->(f:Module) RETURN f.path LIMIT 5

// Method keeps out plain functions, and keeps constructors
MATCH (m:Method {name: '__init__'}) RETURN m.path LIMIT 5
MATCH (m:Function {name: '__init__'} WHERE m.kind IN ['method', 'constructor']) RETURN m.path LIMIT 5

// A kind used as a label, on a node with no variable
MATCH (c:Class)-[:IMPLEMENTS]->(:Interface) RETURN c.name LIMIT 5
MATCH (c:Class)-[:IMPLEMENTS]->(n1:Class WHERE n1.kind = 'interface') RETURN c.name LIMIT 5

// A kind narrows only its own side of a choice of labels
MATCH (n:Module|Enum) RETURN n.name LIMIT 5
MATCH (n:Module|Class WHERE n:Module OR n:Class AND n.kind = 'enum') RETURN n.name LIMIT 5

// A negated kind still lets through the other kinds
MATCH (n:!Constant) RETURN n.name LIMIT 5
MATCH (n WHERE NOT (n:Variable AND n.kind = 'constant')) RETURN n.name LIMIT 5

// A kind in a label test
MATCH (n) WHERE NOT n:Field RETURN n.name LIMIT 5
MATCH (n) WHERE NOT (n:Variable AND n.kind = 'field') RETURN n.name LIMIT 5

// A kind in a bare pattern
MATCH (c:Class) WHERE (c)-[:DEFINES]->(:Constructor) RETURN c.name LIMIT 5
MATCH (c:Class) WHERE EXISTS { MATCH (c)-[:DEFINES]->(n1:Function WHERE n1.kind = 'constructor') } RETURN c.name LIMIT 5

// Relationship types: case, number and other words
MATCH (a)-[:call|instantiate]->(b)-[:EXTENDS]->(c) RETURN c.name LIMIT 5
MATCH (a)-[:CALLS|INSTANTIATES]->(b)-[:INHERITS_FROM]->(c) RETURN c.name LIMIT 5

// A relationship named from its other end
MATCH (a:Function)-[:CALLED_BY]->(b:Function) RETURN b.name LIMIT 5
MATCH (a:Function)<-[:CALLS]-(b:Function) RETURN b.name LIMIT 5

// HAS_METHOD, where the pattern says what is defined
MATCH (c:Class)-[:HAS_METHOD]->(m:Function) RETURN m.name LIMIT 5
MATCH (c:Class)-[:DEFINES]->(m:Function) RETURN m.name LIMIT 5

// A type in a test of an edge
MATCH ()-[r]->() WHERE r:calls RETURN r.lines LIMIT 5
MATCH ()-[r]->() WHERE r:CALLS RETURN r.lines LIMIT 5

// Properties, wherever they are named
MATCH (f:Function {isPublic: true})-[r:CALLS]->() RETURN f {.file_path}, f['singature'] AS s, r.resolutoin LIMIT 5
MATCH (f:Function {is_public: true})-[r:CALLS]->() RETURN f {.path}, f['signature'] AS s, r.resolution LIMIT 5

// A property of a node that went through a list
MATCH (f:Function) WITH collect(f) AS all UNWIND all[..2] AS g RETURN g.endLine, [h IN all | h.nmae] AS n LIMIT 5
MATCH (f:Function) WITH collect(f) AS all UNWIND all[..2] AS g RETURN g.end_line, [h IN all | h.name] AS n LIMIT 5

// A kind in the wrong case
MATCH (f:Function {kind: 'Method'}) RETURN f.name LIMIT 5
MATCH (f:Function {kind: 'method'}) RETURN f.name LIMIT 5

// An impossible arrow
MATCH (m:Module)<-[:DEFINES]-(c:Class) RETURN c.name LIMIT 5
MATCH (m:Module)-[:DEFINES]->(c:Class) RETURN c.name LIMIT 5

// An impossible arrow with one end unlabelled
MATCH (e:EnvVar)-[:READS_ENV]->(reader) RETURN reader.name LIMIT 5
MATCH (e:EnvVar)<-[:READS_ENV]-(reader) RETURN reader.name LIMIT 5

// An impossible arrow with no type
MATCH (p:Package)-->(x:Project) RETURN p.name LIMIT 5
MATCH (p:Package)<--(x:Project) RETURN p.name LIMIT 5

// An impossible arrow of several hops
MATCH (m:Module)-[:CONTAINS*1..3]->(d:Folder) RETURN d.path LIMIT 5
MATCH (m:Module)<-[:CONTAINS*1..3]-(d:Folder) RETURN d.path LIMIT 5

// An arrow whose label comes from WHERE, an alias and an import
MATCH (n) WHERE n:Route WITH n AS r CALL (r) { MATCH (r)-[:HANDLES]->(f) RETURN f } RETURN f.name LIMIT 5
MATCH (n) WHERE n:Route WITH n AS r CALL (r) { MATCH (r)<-[:HANDLES]-(f) RETURN f } RETURN f.name LIMIT 5

// Neo4j 4's exists() and size()
MATCH (f:Function) WHERE exists(f.docstring) RETURN size((f)-->()) AS n, length(f.name) AS l LIMIT 5
MATCH (f:Function) WHERE f.docstring IS NOT NULL RETURN COUNT { MATCH (f)-->() } AS n, size(f.name) AS l LIMIT 5

// A bare pattern that declares a variable
MATCH (f:Function) WHERE NOT (caller)-[:CALLS]->(f) RETURN f.name LIMIT 5
MATCH (f:Function) WHERE NOT EXISTS { MATCH (caller)-[:CALLS]->(f) } RETURN f.name LIMIT 5

// A selector of shortest paths
MATCH p = ALL SHORTEST (a:Function)-[:CALLS]->{1,3}(b:External) RETURN p LIMIT 5
MATCH p = allShortestPaths((a:Function)-[:CALLS*1..3]->(b:External)) RETURN p LIMIT 5

// A path that is too deep
MATCH (a)-[:CALLS*2..9]->(b)-[:CALLS]->{,7}(c) RETURN c.name LIMIT 5
MATCH (a)-[:CALLS*2..5]->(b)-[:CALLS]->{0,5}(c) RETURN c.name LIMIT 5

// Each repetition of a group counts all its hops
MATCH (a) (()-[:CALLS]->()-[:CALLS]->()){1,4} (b) RETURN b.name LIMIT 5
MATCH (a) (()-[:CALLS]->()-[:CALLS]->()){1,2} (b) RETURN b.name LIMIT 5

// No limit, or only an inner one
MATCH (f:Function) WITH f LIMIT 500 RETURN f.name SKIP 3; // LIMIT 5
MATCH (f:Function) WITH f LIMIT 500 RETURN f.name SKIP 3 LIMIT 100

// A limit that is too large, by arithmetic
MATCH (f:Function) RETURN f.name LIMIT 50 * 50
MATCH (f:Function) RETURN f.name LIMIT 100

// A UNION is limited as a whole
MATCH (n:Class) RETURN n.name UNION MATCH (n:Module) RETURN n.name LIMIT 5
CALL { MATCH (n:Class) RETURN n.name AS `n.name` UNION MATCH (n:Module) RETURN n.name AS `n.name` LIMIT 5 } RETURN `n.name` LIMIT 100

// A column keeps the name that it was typed with
MATCH (f:Function) RETURN count( * ), max(f.lines)+1
MATCH (f:Function) RETURN count(*) AS `count( * )`, max(f.lines) + 1 AS `max(f.lines)+1` LIMIT 100

// A number or truth value written as another type
MATCH (f:Function {is_test: 'False'}) WHERE '10' < f.lines AND f.is_async IN [1] RETURN f.name LIMIT 5
MATCH (f:Function {is_test: false}) WHERE 10 < f.lines AND f.is_async IN [true] RETURN f.name LIMIT 5

// A comparison with null
MATCH (f:Function) WHERE f.docstring = null OR f.return_type != null RETURN f.name LIMIT 5
MATCH (f:Function) WHERE f.docstring IS NULL OR f.return_type IS NOT NULL RETURN f.name LIMIT 5
