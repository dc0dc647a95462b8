// What the C# compiler says of each definition and call under a folder, as JSON Lines:
//   benchmarks/roslyn/run benchmarks/roslyn/Oracle.cs ROOT [PREPROCESSOR_SYMBOL...] > truth.jsonl
//
// Each .csproj is compiled from the files under it, against its project references and the SDK's reference assemblies.
// No package is restored, so a call that needs one has no known target.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[0]);
var parsing = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: args.Skip(1));
var platform = Environment.GetEnvironmentVariable("REFERENCE_ASSEMBLIES").Split(':')
    .Select(path => (MetadataReference)MetadataReference.CreateFromFile(path)).ToList();
var projects = Directory.GetFiles(root, "*.csproj", SearchOption.AllDirectories).Order().ToList();
var compilations = new Dictionary<string, CSharpCompilation>();
var ids = new Dictionary<SyntaxNode, int>();

foreach (var project in projects)
    foreach (var tree in Compile(project).SyntaxTrees.Where(tree => tree.FilePath != ""))
    {
        var model = Compile(project).GetSemanticModel(tree);
        Write(new { t = "file", path = tree.FilePath });
        foreach (var node in tree.GetRoot().DescendantNodes())
        {
            if (NameOf(node) is { } name && Home(model.GetDeclaredSymbol(node)) == node)
                WriteDefinition(node, name, model.GetDeclaredSymbol(node));
            WriteCall(node, model);
        }
    }

void Write(object row) => Console.WriteLine(JsonSerializer.Serialize(row));

IEnumerable<string> Items(string project, string name) =>
    XDocument.Load(project).Descendants().Where(each => each.Name.LocalName == name)
        .Select(each => (string)each.Attribute("Include")).Where(each => each != null);

IEnumerable<string> Referenced(string project) =>
    Items(project, "ProjectReference").Select(path => Path.GetFullPath(path.Replace('\\', '/'), Path.GetDirectoryName(project)))
        .Where(projects.Contains).SelectMany(each => Referenced(each).Prepend(each)).Distinct();

CSharpCompilation Compile(string project)
{
    if (compilations.TryGetValue(project, out var known))
        return known;
    var usings = "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks";
    if (File.ReadAllText(project).Contains("Sdk.Web"))
        usings += " System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting Microsoft.AspNetCore.Http"
            + " Microsoft.AspNetCore.Routing Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection"
            + " Microsoft.Extensions.Hosting Microsoft.Extensions.Logging";
    var generated = usings.Split(' ').Concat(Items(project, "Using")).Select(each => $"global using {each};")
        .Concat(projects.Select(each => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{projects.IndexOf(each)}\")]"));
    var trees = Directory.GetFiles(Path.GetDirectoryName(project), "*.cs", SearchOption.AllDirectories).Order()
        .Where(path => projects.Where(each => path.StartsWith(Path.GetDirectoryName(each) + "/")).MaxBy(each => Path.GetDirectoryName(each).Length) == project)
        .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), parsing, Path.GetRelativePath(root, path)))
        .Append(CSharpSyntaxTree.ParseText(string.Join("\n", generated), parsing));
    var references = platform.Concat(Referenced(project).Select(each => Compile(each).ToMetadataReference()));
    var options = new CSharpCompilationOptions(OutputKind.ConsoleApplication, allowUnsafe: true);
    return compilations[project] = CSharpCompilation.Create($"{projects.IndexOf(project)}", trees, references, options);
}

// A property counts as a function if it has code, or is there to be implemented.
string NameOf(SyntaxNode node) => node switch
{
    ExtensionBlockDeclarationSyntax => null,
    BaseTypeDeclarationSyntax type => type.Identifier.ValueText,
    DelegateDeclarationSyntax type => type.Identifier.ValueText,
    MethodDeclarationSyntax method => method.Identifier.ValueText,
    LocalFunctionStatementSyntax function => function.Identifier.ValueText,
    ConstructorDeclarationSyntax constructor => constructor.Identifier.ValueText,
    DestructorDeclarationSyntax destructor => "~" + destructor.Identifier.ValueText,
    OperatorDeclarationSyntax overloaded => "operator " + overloaded.OperatorToken,
    ConversionOperatorDeclarationSyntax conversion => conversion.ImplicitOrExplicitKeyword + " operator",
    IndexerDeclarationSyntax => "this[]",
    EventDeclarationSyntax raised => raised.Identifier.ValueText,
    PropertyDeclarationSyntax property when property.ExpressionBody != null || property.Parent is InterfaceDeclarationSyntax
        || property.Modifiers.Any(SyntaxKind.AbstractKeyword)
        || property.AccessorList.Accessors.Any(each => each.Body != null || each.ExpressionBody != null) => property.Identifier.ValueText,
    _ => null,
};

// The declaration that stands for a symbol. Of a partial class, that is the one in the file of its name, or the first.
SyntaxNode Home(ISymbol symbol)
{
    var declared = ((symbol as IMethodSymbol)?.ReducedFrom ?? symbol)?.OriginalDefinition;
    return declared?.DeclaringSyntaxReferences.Select(each => each.GetSyntax())
        .Where(node => NameOf(node) != null && (symbol is INamedTypeSymbol) == IsType(node))
        .OrderBy(node => Path.GetFileNameWithoutExtension(node.SyntaxTree.FilePath) != symbol.Name)
        .ThenBy(node => node.SyntaxTree.FilePath, StringComparer.Ordinal).FirstOrDefault();
}

bool IsType(SyntaxNode node) => node is BaseTypeDeclarationSyntax or DelegateDeclarationSyntax;

int? Id(SyntaxNode node) => node == null ? null : ids.TryGetValue(node, out var id) ? id : ids[node] = ids.Count;

int Line(SyntaxNode node, int position) => node.SyntaxTree.GetText().Lines.GetLinePosition(position).Line + 1;

int? Holder(SyntaxNode node, SemanticModel model)
{
    var around = node.Ancestors().FirstOrDefault(each => NameOf(each) != null);
    return around == null ? null : Id(Home(model.GetDeclaredSymbol(around)));
}

void WriteDefinition(SyntaxNode node, string name, ISymbol symbol)
{
    var owner = node.Ancestors().FirstOrDefault(each => NameOf(each) != null);
    Write(new
    {
        t = "def", id = Id(node), kind = IsType(node) ? "class" : "function", name, path = node.SyntaxTree.FilePath,
        line = Line(node, symbol.Locations.First(each => each.SourceTree == node.SyntaxTree).SourceSpan.Start),
        start = Line(node, node.SpanStart), end = Line(node, node.Span.End),
        owner = Id(owner != null && IsType(owner) ? Home(symbol.ContainingType) : owner),
        // Keeps a generic type apart from its plain namesake.
        scope = (symbol as INamedTypeSymbol)?.Arity,
    });
    var above = symbol is INamedTypeSymbol type ? type.Interfaces.Append(type.BaseType) : Replaced(symbol);
    foreach (var home in above.Select(Home).Where(each => each != null))
        Write(new { t = IsType(node) ? "inherits" : "overrides", from = Id(node), to = Id(home) });
}

IEnumerable<ISymbol> Replaced(ISymbol member) =>
    member.ContainingType.AllInterfaces.SelectMany(each => each.GetMembers())
        .Where(each => SymbolEqualityComparer.Default.Equals(member.ContainingType.FindImplementationForInterfaceMember(each), member))
        .Append((member as IMethodSymbol)?.OverriddenMethod ?? (ISymbol)(member as IPropertySymbol)?.OverriddenProperty);

void WriteCall(SyntaxNode node, SemanticModel model)
{
    var isElement = node.Parent.IsKind(SyntaxKind.CollectionInitializerExpression);
    if (isElement)
        WriteSite(node, model, "Add", node.SpanStart, model.GetCollectionInitializerSymbolInfo((ExpressionSyntax)node).Symbol);
    if (node is InvocationExpressionSyntax call && Callee(call.Expression) is { Identifier.ValueText: not "nameof" } name)
        WriteSite(node, model, name.Identifier.ValueText, name.SpanStart, model.GetSymbolInfo(node).Symbol);
    else if (node is BaseObjectCreationExpressionSyntax && model.GetTypeInfo(node).Type is { } made)
        WriteSite(node, model, made.Name, node.SpanStart, model.GetSymbolInfo(node).Symbol, made);
    else if (node is ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax && model.GetSymbolInfo(node).Symbol is { } chained)
        WriteSite(node, model, chained.ContainingType.Name, node.SpanStart, chained);
}

SimpleNameSyntax Callee(ExpressionSyntax callee) =>
    callee as SimpleNameSyntax ?? (callee as MemberAccessExpressionSyntax)?.Name ?? (callee as MemberBindingExpressionSyntax)?.Name;

void WriteSite(SyntaxNode node, SemanticModel model, string name, int position, ISymbol callee, ISymbol made = null)
{
    var isKnown = callee is IMethodSymbol { MethodKind: not MethodKind.DelegateInvoke };
    var targets = new[] { callee, made }.Select(Home).Where(each => each != null).Select(Id);
    Write(new { t = "call", path = node.SyntaxTree.FilePath, line = Line(node, position), name, caller = Holder(node, model), targets = isKnown ? targets : null });
}
